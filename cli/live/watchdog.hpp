#pragma once

#include <atomic>
#include <thread>

#include "cli/commands.hpp"

namespace outboxlab::cli {

/// Lets Ctrl-C and SIGTERM end a command that is stuck in a call to a server. A command notices signals only between
/// calls. So the watchdog cuts the command's connections 5 s after a signal. The stuck call then fails, and the
/// clean-up can go on. After 30 s, the watchdog ends the process.
class watchdog {
 public:
  watchdog();

  /// Sets the code with which the watchdog would end the process. Call it once the command has reported its result.
  void exit_with(exit_code result) { result_ = result; }

 private:
  std::atomic<exit_code> result_ = inconclusive;
  std::jthread watching_;
};

}  // namespace outboxlab::cli
