#pragma once

#include "servers/mysql/connection.hpp"
#include "servers/process/server_process.hpp"

namespace outboxlab::servers::mysql {

/// The programs of the MySQL or MariaDB whose `mysqld` is first on the PATH.
struct installation {
  /// Throws `input_error` if there is none.
  static const installation& find();

  bool is_mariadb;
  std::filesystem::path server;
  std::filesystem::path client;
  std::filesystem::path log_reader;
};

/// A throwaway server. An application's passwords may be weak, so it listens only on a Unix socket in a private folder.
class private_server {
 public:
  /// `options` are added to the server's command line. Nothing is started yet.
  explicit private_server(std::vector<std::string> options, confinements confined_by = {})
      : options_(std::move(options)), confined_by_(std::move(confined_by)) {}

  /// Starts the server with no data, and waits until it is up.
  void start_empty(const progress& report);
  /// Kills the server if it runs, starts it on a copy of the data of `stopped`, and waits until it is up.
  void start_as_copy_of(const private_server& stopped);
  /// Shuts the server down cleanly.
  void stop();
  void crash_and_restart() { process_.value().crash_and_restart(); }

  [[nodiscard]] bool is_up() const;
  /// The login of the lab's own user.
  [[nodiscard]] login admin(const std::string& database = "") const;
  [[nodiscard]] const scratch_folder& folder() const { return folder_; }
  /// The folder that holds the files of the binary log, and nothing else.
  [[nodiscard]] std::filesystem::path log_folder() const { return folder_.path() / "log"; }

 private:
  void start(const std::vector<std::string>& more_options);

  std::vector<std::string> options_;
  confinements confined_by_;
  scratch_folder folder_;
  std::optional<server_process> process_;
};

}  // namespace outboxlab::servers::mysql
