#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "sim/core/labels.hpp"

namespace outboxlab::files {

/// Bad input. `where` is "file:line", a file, or a flag as it was typed.
struct input_error : std::runtime_error {
  input_error(const std::string& where, const std::string& cause)
      : runtime_error(sim::printable(where) + ": " + sim::printable_lines(cause)) {}

 private:
  friend class mistakes;
  explicit input_error(const std::string& lines) : runtime_error(lines) {}
};

/// A value from a file, with its location. An error about the value names that location.
struct located {
  std::string text;
  std::string where;

  explicit operator bool() const { return !text.empty(); }
};

/// Collects input errors, so that the user sees them all at once.
class mistakes {
 public:
  /// Runs the step. If it throws `input_error`, keeps the error and returns false.
  template <class Step>
  bool attempt(Step step) try {
    step();
    return true;
  } catch (const input_error& found) {
    add(found);
    return false;
  }

  void add(const input_error& found) { lines_.emplace_back(found.what()); }
  [[nodiscard]] bool any() const { return !lines_.empty(); }

  /// Throws the collected errors as one, with a line for each. Does nothing if there are none.
  void raise() const {
    constexpr std::size_t most_listed = 30;
    std::string text;
    for (std::size_t index = 0; index < std::min(lines_.size(), most_listed); ++index) {
      text += (index > 0 ? "\n" : "") + lines_[index];
    }
    if (any()) {
      throw input_error(
          lines_.size() > most_listed ? text + "\nand " + std::to_string(lines_.size() - most_listed) + " more" : text);
    }
  }

 private:
  std::vector<std::string> lines_;
};

}  // namespace outboxlab::files
