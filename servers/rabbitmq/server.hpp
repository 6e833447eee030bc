#pragma once

#include <optional>

#include "servers/process/server_process.hpp"

namespace outboxlab::servers {

/// A throwaway RabbitMQ from Debian's package, on loopback, with a random password.
class rabbitmq_server {
 public:
  static bool installed();
  /// Starts the server with `vhosts` and "/". The management API, if requested, is at the AMQP port plus 10,000.
  explicit rabbitmq_server(const progress& report, std::vector<std::string> vhosts = {}, bool with_management = false);
  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  scratch_folder folder_;
  std::optional<server_process> port_mapper_;
  std::optional<server_process> server_;
  std::string url_;
};

}  // namespace outboxlab::servers
