#pragma once

#include <optional>

#include "servers/process/addresses.hpp"
#include "servers/process/server_process.hpp"

namespace outboxlab::servers {

struct rabbitmq_options {
  /// The virtual hosts, apart from "/".
  std::vector<std::string> vhosts = {};
  /// Whether to start the management API, at the AMQP port plus 10,000.
  bool has_management = false;
  std::string user = "outboxlab";
  std::string password = unique_name();
  confinements confined_by = {};
};

/// A throwaway RabbitMQ from Debian's package, on loopback. By default it has a random password.
class rabbitmq_server {
 public:
  static bool installed();
  explicit rabbitmq_server(const progress& report, const rabbitmq_options& options = {});
  [[nodiscard]] const std::string& url() const { return url_; }

  void crash_and_restart() { server_.value().crash_and_restart(); }
  [[nodiscard]] bool is_up() const;

 private:
  scratch_folder folder_;
  std::optional<server_process> port_mapper_;
  std::optional<server_process> server_;
  std::string url_;
};

}  // namespace outboxlab::servers
