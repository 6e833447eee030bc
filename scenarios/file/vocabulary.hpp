#pragma once

#include "files/input/input_error.hpp"

/// Scenario files, and the searches on them. This namespace uses the names of files/ without a prefix.
namespace outboxlab::scenarios {
using namespace files;
}  // namespace outboxlab::scenarios
