#pragma once

#include "scenarios/file/scenario.hpp"

namespace outboxlab::scenarios {

/// The [services], [topics] and [[outcome]] of a scenario file; nothing for a single hop. A service lists only the
/// settings in which it differs from the top level.
std::string system_text(const scenario& subject);

}  // namespace outboxlab::scenarios
