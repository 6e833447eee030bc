#pragma once

#include <thread>

namespace outboxlab::cli {

/// Lets Ctrl-C and SIGTERM end a command that is stuck in a call to a server. A command notices signals only between
/// calls. So the watchdog cuts the command's connections 5 s after a signal. The stuck call then fails, and the
/// clean-up can go on. After 30 s, the watchdog ends the process.
class watchdog {
 public:
  watchdog();

 private:
  std::jthread watching_;
};

}  // namespace outboxlab::cli
