#pragma once

#include <string>

namespace outboxlab::servers::rabbitmq {

/// The parts of an AMQP URL.
struct broker_login {
  /// Parses an AMQP URL. Throws `input_error`.
  explicit broker_login(std::string url);

  /// Returns a URL with this user and password, for another address and virtual host.
  [[nodiscard]] std::string url(const std::string& other_host, int other_port, const std::string& vhost) const;

  std::string user;
  std::string password;
  std::string host;
  int port;
};

// AMQP cannot make or remove a virtual host, so these functions use the management API, at the AMQP port plus 10,000.

/// Makes a virtual host, and gives the login's user all rights in it. Throws `input_error`, naming what is missing.
void make_vhost(const broker_login& server, const std::string& name);
/// Removes a virtual host. Returns false if it does not exist or cannot be removed.
bool remove_vhost(const broker_login& server, const std::string& name);

}  // namespace outboxlab::servers::rabbitmq
