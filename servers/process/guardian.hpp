#pragma once

#include <sys/types.h>

#include <functional>

#include "servers/process/scratch_folder.hpp"

namespace outboxlab::servers {

/// A process that cleans up after the lab ends, even after SIGKILL. It calls `clean_servers`, and removes a folder that
/// the constructor has set as the lab's TMPDIR. The constructor forks, so call it before any thread starts.
class guardian {
 public:
  guardian(const std::string& name, const std::function<void()>& clean_servers);
  guardian(const guardian&) = delete;
  guardian& operator=(const guardian&) = delete;
  /// Starts the cleanup, and waits until it is done.
  ~guardian();

 private:
  scratch_folder folder_;
  int lifeline_ = -1;
  pid_t id_ = 0;
};

}  // namespace outboxlab::servers
