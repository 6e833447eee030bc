#pragma once

#include <string>

namespace outboxlab::servers {

/// The addresses of the servers. They are never printed, because they may hold passwords.
struct addresses {
  /// A libpq connection string.
  std::string postgres;
  std::string amqp;
  /// HOST:PORT of any broker of the cluster.
  std::string kafka = {};
};

/// Throws if part of a URL's password could be parsed as a host or a port, and so appear in an error message.
void require_clear_password(const std::string& flag, const std::string& url);

/// Encodes the text for use as a part of a URL.
std::string percent_encoded(const std::string& text);

/// Returns "outboxlab_" followed by 16 random hexadecimal digits.
std::string unique_name();

}  // namespace outboxlab::servers
