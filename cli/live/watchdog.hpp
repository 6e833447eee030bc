#pragma once

#include <thread>

namespace outboxlab::cli {

/// Makes Ctrl-C and SIGTERM end a command that is stuck on a server. A command notices signals only between its calls.
/// So 5 s after a signal, this cuts the command's connections: the stuck call fails, and the clean-up can go on. After
/// 30 s it ends the process.
class watchdog {
 public:
  watchdog();

 private:
  std::jthread watching_;
};

}  // namespace outboxlab::cli
