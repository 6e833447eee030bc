#pragma once

#include <chrono>
#include <optional>

#include "servers/process/addresses.hpp"
#include "servers/process/java.hpp"
#include "servers/process/process.hpp"
#include "servers/process/progress.hpp"

namespace outboxlab::live {

/// A throwaway server from Debian's package, on loopback, with a random password. The constructor waits until it is up.
class postgres_server {
 public:
  static bool installed();
  /// The folder of the newest version's programs; empty if there is none.
  static std::filesystem::path programs();

  explicit postgres_server(const progress& report);
  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  scratch_folder folder_;
  std::optional<process> server_;
  std::string url_;
};

/// A throwaway RabbitMQ from Debian's package, on loopback, with a random password.
class rabbitmq_server {
 public:
  static bool installed();
  /// With these virtual hosts beside "/". The management API, if asked for, is on the AMQP port plus 10,000.
  explicit rabbitmq_server(const progress& report, std::vector<std::string> vhosts = {}, bool with_management = false);
  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  scratch_folder folder_;
  std::optional<process> port_mapper_;
  std::optional<process> server_;
  std::string url_;
};

/// One KRaft node from Kafka's Maven artifacts, on loopback. It has no password.
class kafka_server {
 public:
  static const java_server release;

  /// Throws `input_error`, naming what to install, unless it could be started.
  static void require_installed();

  /// Under the group protocol "consumer" (KIP-848) it is the broker that sets the members' session.
  explicit kafka_server(const progress& report, std::chrono::milliseconds session = std::chrono::seconds(45));
  /// HOST:PORT.
  [[nodiscard]] const std::string& address() const { return address_; }

 private:
  scratch_folder folder_;
  std::optional<process> server_;
  std::string address_;
};

}  // namespace outboxlab::live
