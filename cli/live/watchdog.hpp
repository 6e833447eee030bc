#pragma once

#include <thread>

namespace outboxlab::cli {

/// Makes Ctrl-C and SIGTERM end a command that is stuck on a server. A command notices them only between its calls, so
/// if it has not ended 5 s after one, this cuts its connections: the stuck call then fails, and the clean-up goes on.
/// After 30 s it ends the process.
class watchdog {
 public:
  watchdog();

 private:
  std::jthread watching_;
};

}  // namespace outboxlab::cli
