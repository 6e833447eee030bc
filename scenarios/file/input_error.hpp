#pragma once

#include <stdexcept>
#include <string>

namespace outboxlab::scenarios {

/// Bad input. `where` is "file:line", a file, or a flag as it was typed.
struct input_error : std::runtime_error {
  input_error(const std::string& where, const std::string& cause) : runtime_error(where + ": " + cause) {}
};

}  // namespace outboxlab::scenarios
