#pragma once

#include "files/input/input_error.hpp"

/// Scenario files, and the searches on them. They are read with the tools of files/, whose names need no prefix here.
namespace outboxlab::scenarios {
using namespace files;
}  // namespace outboxlab::scenarios
