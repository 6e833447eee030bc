#pragma once

#include "servers/process/server_process.hpp"
#include "servers/redis/resp.hpp"

namespace outboxlab::servers::redis {

/// A throwaway Redis server. It listens only on a Unix socket in a private folder.
class private_server {
 public:
  /// Throws `input_error` if neither Redis nor Valkey is installed.
  static std::filesystem::path program();

  /// `options` are added to the server's command line. Nothing is started yet.
  private_server(std::vector<std::string> options, std::string password, confinements confined_by = {})
      : options_(std::move(options)), password_(std::move(password)), confined_by_(std::move(confined_by)) {}

  /// Kills the server if it runs, and starts it on a copy of the files of `stopped`, or on none. It waits until it is
  /// up.
  void start(const private_server* stopped);
  /// Shuts the server down, after it has saved all its data.
  void stop();
  void crash_and_restart() { process_.value().crash_and_restart(); }

  [[nodiscard]] bool is_up() const;
  [[nodiscard]] std::filesystem::path socket() const { return folder_.path() / "socket"; }

  /// Runs a command on a connection of its own. Any thread may call it. Throws if the server refuses.
  value run(const std::vector<std::string>& command, const std::string& database = "0") const;

 private:
  std::vector<std::string> options_;
  std::string password_;
  confinements confined_by_;
  scratch_folder folder_;
  std::optional<server_process> process_;
};

}  // namespace outboxlab::servers::redis
