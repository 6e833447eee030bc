#pragma once

#include <optional>

#include "servers/process/java.hpp"
#include "servers/process/server_process.hpp"

namespace outboxlab::servers {

/// A throwaway Kafka: one KRaft node from Kafka's Maven artifacts, on loopback. It has no password.
class kafka_server {
 public:
  static const java_server release;

  /// Throws `input_error`, naming what to install, if Java or Maven is needed and missing.
  static void require_installed();

  /// `session` is the session timeout for the group protocol "consumer" (KIP-848). There, the broker sets the timeout.
  explicit kafka_server(const progress& report, std::chrono::milliseconds session = std::chrono::seconds(45),
                        const confinements& confined_by = {});
  /// The broker's address, as HOST:PORT.
  [[nodiscard]] const std::string& address() const { return address_; }

  void crash_and_restart() { server_.value().crash_and_restart(); }
  [[nodiscard]] bool is_up() const;

 private:
  scratch_folder folder_;
  std::optional<server_process> server_;
  std::string address_;
};

}  // namespace outboxlab::servers
