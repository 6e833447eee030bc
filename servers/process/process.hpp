#pragma once

#include <sys/types.h>

#include <csignal>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace outboxlab::live {

/// A temporary folder, which goes with this object or, if the program is killed, with its next run. Only the user that
/// the servers run as may enter it.
class scratch_folder {
 public:
  scratch_folder();
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& text) const;

 private:
  std::filesystem::path path_;
  int lock_ = -1;
};

/// A child that runs in a scratch folder, with only the given environment, as `nobody` if this program is root.
/// It gets `stop_signal` when this object goes, or when this program dies.
class process {
 public:
  process(const scratch_folder& folder, std::vector<std::string> command, std::vector<std::string> environment = {},
          int stop_signal = SIGKILL);
  process(const process&) = delete;
  process& operator=(const process&) = delete;
  ~process();

  /// Asks `ready` several times a second. Throws, with the end of the log, if the child ends or two minutes pass.
  void wait_until(const std::function<bool()>& ready);
  /// Calls `meanwhile` as often. Throws likewise unless the child succeeds.
  void finish(const std::function<void()>& meanwhile);

 private:
  bool ended();
  [[noreturn]] void fail(const std::string& cause) const;

  std::filesystem::path log_;
  int stop_signal_;
  pid_t id_ = 0;
  int status_ = 0;
};

/// As `execve` takes them, with a null at the end.
std::vector<char*> pointers_to(std::vector<std::string>& words);

bool accepts_connections(const std::string& loopback_port);

/// Different ports on loopback, each free a moment ago.
std::vector<std::string> free_ports(std::size_t count);

}  // namespace outboxlab::live
