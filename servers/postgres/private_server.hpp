#pragma once

#include <optional>

#include "servers/process/server_process.hpp"

namespace outboxlab::servers {

/// A throwaway PostgreSQL server for an application that chooses its own users and passwords. Those may be weak, so the
/// server listens only on a Unix socket in a private folder. It does not sync its files, as only its processes can
/// crash.
class private_postgres_server {
 public:
  /// The name of the lab's own user, and of its database.
  static constexpr const char* admin = "outboxlab_admin";

  /// Starts an empty server, and waits until it is up. If `checks_passwords` is false, every password is accepted.
  private_postgres_server(const progress& report, bool checks_passwords);
  /// Starts a server on a copy of the data of `stopped`, and waits until it is up.
  private_postgres_server(const private_postgres_server& stopped, const confinements& confined_by);

  /// The folder that holds the socket. libpq takes it in place of a host name.
  [[nodiscard]] std::string host() const { return folder_.path(); }
  /// A libpq connection string for the lab's own user.
  [[nodiscard]] std::string address() const;
  [[nodiscard]] bool is_up() const;

  void crash_and_restart() { server_.value().crash_and_restart(); }
  /// Shuts the server down cleanly.
  void stop() { server_.reset(); }

 private:
  void start(const confinements& confined_by, int stop_signal);

  scratch_folder folder_;
  std::optional<server_process> server_;
};

}  // namespace outboxlab::servers
