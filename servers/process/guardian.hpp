#pragma once

#include <sys/types.h>

#include <functional>

#include "servers/process/scratch_folder.hpp"

namespace outboxlab::servers {

/// A process that cleans up once the lab has ended, however it ends: it calls `clean_servers`, and removes the folder
/// under which all temporary files now go. Make it before any other thread is at work.
class guardian {
 public:
  guardian(const std::string& name, const std::function<void()>& clean_servers);
  guardian(const guardian&) = delete;
  guardian& operator=(const guardian&) = delete;
  /// Waits for the cleaning.
  ~guardian();

 private:
  scratch_folder folder_;
  int lifeline_ = -1;
  pid_t id_ = 0;
};

}  // namespace outboxlab::servers
