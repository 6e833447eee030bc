#pragma once

#include "servers/process/child.hpp"
#include "servers/process/progress.hpp"
#include "servers/process/scratch_folder.hpp"

namespace outboxlab::servers {

/// A server, or one of its tools. It runs in a scratch folder with only the given variables, and never as root.
class server_process {
 public:
  /// The process gets `stop_signal` when this object is destroyed, or when the lab dies.
  server_process(const scratch_folder& folder, std::vector<std::string> words, environment variables = {},
                 int stop_signal = SIGKILL, confinements confined_by = {});
  /// Starts any command. It is for a server that only the user who installed it may be able to run.
  explicit server_process(command started);

  /// Kills every process of the server with SIGKILL, and starts the same command again. It does not wait for the start.
  void crash_and_restart();

  /// Polls `ready` until it is true. Throws if the process ends or two minutes pass; the error has the latest output.
  void wait_until(const std::function<bool()>& ready);
  /// Waits for the process to succeed, calling `meanwhile` several times a second. Returns its output.
  std::string finish(const std::function<void()>& meanwhile);

 private:
  [[noreturn]] void fail(const std::string& cause) const;

  std::shared_ptr<capped_output> output_ = std::make_shared<capped_output>();
  command command_;
  std::optional<child> child_;
};

}  // namespace outboxlab::servers
