#pragma once

#include <filesystem>
#include <future>
#include <map>
#include <optional>

#include "servers/process/capped_output.hpp"
#include "servers/process/process_tree.hpp"

namespace outboxlab::live {

using environment = std::map<std::string, std::string>;

/// The environment of the lab itself.
environment inherited_environment();

/// A shell command, with every process that it starts. They are all killed when this object goes, or the lab dies.
///
/// A process can leave its group and its session, and outlive its parent. So each command has a *keeper*: a small
/// process above its shell that adopts every orphan, and is thus an ancestor of all of them for as long as they run.
class child {
 public:
  child(const std::string& command, const std::filesystem::path& folder, const environment& variables,
        std::shared_ptr<capped_output> output);
  child(const child&) = delete;
  child& operator=(const child&) = delete;
  ~child();

  /// Those that are running. A parent comes before its children.
  [[nodiscard]] std::vector<process_entry> processes() const;
  /// Once the shell has ended: its exit code, or 128 plus the signal that ended it.
  std::optional<int> exit_code();
  /// Once every process has ended: the exit code of the last.
  std::optional<int> last_exit_code();

 private:
  pid_t keeper_ = 0;
  /// A socket to the keeper, which sends the shell's exit code, and kills everything when the socket is closed.
  int lifeline_ = -1;
  std::future<void> output_read_;
  std::optional<int> exit_code_;
  std::optional<int> last_exit_code_;
};

struct finished_command {
  int exit_code;
  std::string output;
};

/// Runs a shell command to its end, and calls `meanwhile` several times a second.
finished_command run_command(const std::string& command, const std::filesystem::path& folder,
                             const environment& variables, const std::function<void()>& meanwhile);

}  // namespace outboxlab::live
