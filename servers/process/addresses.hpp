#pragma once

#include <string>

namespace outboxlab::servers {

/// Where the servers are. Each may hold a password, so none is ever printed.
struct addresses {
  /// A libpq connection string.
  std::string postgres;
  std::string amqp;
  /// HOST:PORT of any broker of the cluster.
  std::string kafka = {};
};

/// Refuses a URL in which part of the password could be taken for a host or a port, and so appear in an error.
void require_clear_password(const std::string& flag, const std::string& url);

/// Encodes the text for use as a part of a URL.
std::string percent_encoded(const std::string& text);

/// "outboxlab_" and 16 random hexadecimal digits.
std::string unique_name();

}  // namespace outboxlab::servers
