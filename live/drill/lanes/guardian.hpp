#pragma once

#include <sys/types.h>

#include <functional>

#include "live/servers/process.hpp"

namespace outboxlab::live::drill {

/// A process that cleans up once the lab has ended, however it ends: it kills every process that has `mark_for(name)`
/// in its environment, calls `clean_servers`, and removes the folder under which all temporary files now go. Make it
/// while the program has one thread.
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

/// "NAME=value", for the environment of the programs under test.
std::string mark_for(const std::string& name);

/// Kills every process that has such a mark, or one that begins with it, even if it has left its process group.
void kill_marked(const std::string& mark);

}  // namespace outboxlab::live::drill
