#pragma once

#include <string>

namespace outboxlab::cli {

/// Watches a long task: shows one changing line if standard error is a terminal, and catches Ctrl-C, SIGTERM and
/// SIGHUP. The first Ctrl-C asks the task to stop and report; a second one ends the program.
class progress_line {
 public:
  progress_line();
  progress_line(const progress_line&) = delete;
  progress_line& operator=(const progress_line&) = delete;
  ~progress_line();

  /// Replaces the line's text. Returns false once the user has interrupted.
  bool update(const std::string& text);

  /// Prints permanent text on standard error, above the changing line.
  void say(const std::string& text);
  static bool interrupted();

 private:
  bool on_terminal_;
  bool shown_ = false;
};

}  // namespace outboxlab::cli
