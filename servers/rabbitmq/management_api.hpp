#pragma once

#include <string>

namespace outboxlab::servers::rabbitmq {

/// The parts of an AMQP URL.
struct amqp_login {
  /// Throws `input_error`.
  explicit amqp_login(std::string url);

  /// The same login at another address and virtual host.
  [[nodiscard]] std::string url(const std::string& other_host, int other_port, const std::string& vhost) const;

  std::string user;
  std::string password;
  std::string host;
  int port;
};

// AMQP itself cannot make or remove a virtual host. These use RabbitMQ's management API, at the AMQP port plus 10,000.

/// With all rights in it for the login's user. Throws `input_error`, naming what is lacking.
void make_vhost(const amqp_login& server, const std::string& name);
/// Returns false if there was none.
bool remove_vhost(const amqp_login& server, const std::string& name);

}  // namespace outboxlab::servers::rabbitmq
