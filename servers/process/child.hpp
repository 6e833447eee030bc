#pragma once

#include <csignal>
#include <filesystem>
#include <future>
#include <map>
#include <optional>

#include "servers/process/capped_output.hpp"
#include "servers/process/confinement.hpp"
#include "servers/process/process_tree.hpp"

namespace outboxlab::servers {

using environment = std::map<std::string, std::string>;

/// The environment of the lab itself.
environment inherited_environment();

/// Finds a program on the PATH, or else in /usr/sbin, where Debian puts servers. Returns an empty path if there is
/// none.
std::filesystem::path on_path(const std::string& program);

/// A program to start.
struct command {
  /// The program's path, and then its arguments.
  std::vector<std::string> words;
  std::filesystem::path folder;
  environment variables;
  /// Whether the program runs as the user `nobody` if the lab is root.
  bool gives_up_root = false;
  /// The signal that stops the program. After any signal but SIGKILL, the program gets a few seconds to exit.
  int stop_signal = SIGKILL;
  confinements confined_by = {};
};

inline command in_shell(const std::string& line, std::filesystem::path folder, environment variables) {
  return {{"/bin/sh", "-c", line}, std::move(folder), std::move(variables)};
}

/// A running command, with every process that it starts. All are killed when this object is destroyed or the lab dies.
///
/// A process can leave its group and its session, and outlive its parent. So each command has a *keeper*: a small
/// parent process that adopts every orphan, and thus stays an ancestor of all the command's processes.
class child {
 public:
  child(command started, std::shared_ptr<capped_output> output);
  child(const child&) = delete;
  child& operator=(const child&) = delete;
  ~child();

  /// The command's running processes. A parent comes before its children.
  [[nodiscard]] std::vector<process_entry> processes() const;
  /// The exit code of the first process; nullopt while it runs. If a signal ended it, the code is 128 plus the signal.
  std::optional<int> exit_code();
  /// The exit code of the last process to end; nullopt while any process runs.
  std::optional<int> last_exit_code();
  /// Waits up to 1 s until all output has been read. The limit is needed, as a running process may keep the pipe open.
  void wait_for_output() const { output_read_.wait_for(std::chrono::seconds(1)); }

 private:
  void confine(const confinements& all) const;
  void end();

  pid_t keeper_ = 0;
  /// A socket on which the keeper sends the first process's exit code. Closing it makes the keeper kill everything.
  int lifeline_ = -1;
  std::future<void> output_read_;
  std::optional<int> exit_code_;
  std::optional<int> last_exit_code_;
};

struct finished_command {
  int exit_code;
  std::string output;
};

/// Calls `is_done` until it returns true: often at first, and later every 50 ms.
void poll_until(const std::function<bool()>& is_done);

/// Runs a command to its end, and calls `meanwhile` several times a second.
finished_command run_command(command started, const std::function<void()>& meanwhile);

}  // namespace outboxlab::servers
