#pragma once

#include "model/families/family.hpp"

namespace outboxlab::scenarios {

/// All built-in families. The first is the default.
const std::vector<const model::family*>& families();

}  // namespace outboxlab::scenarios
