#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>

namespace outboxlab::live {

using environment = std::map<std::string, std::string>;

/// The lab's own.
environment inherited_environment();

/// A shell command, as the user's own, in a process group that is killed when this object goes.
class child {
 public:
  /// Its output is appended to `log`.
  child(const std::string& command, const std::filesystem::path& folder, const environment& variables,
        const std::filesystem::path& log);
  child(const child&) = delete;
  child& operator=(const child&) = delete;
  ~child();

  /// To the whole group.
  void signal(int number) const;
  /// Once the shell has ended: its exit code, or 128 plus the signal that ended it.
  std::optional<int> exit_code();
  /// Whether that, and all that it has started, have ended.
  bool is_gone();

 private:
  pid_t id_ = 0;
  std::optional<int> exit_code_;
};

}  // namespace outboxlab::live
