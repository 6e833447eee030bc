#pragma once

#include "live/runtime/vocabulary.hpp"
#include "servers/kafka/server.hpp"
#include "servers/postgres/server.hpp"
#include "servers/process/addresses.hpp"
#include "servers/rabbitmq/server.hpp"

namespace outboxlab::live {

/// PostgreSQL and one broker. Each is the user's own server if an address is given, or else a temporary server.
class server_set {
 public:
  /// Throws `input_error` if a server cannot be reached, or is not installed.
  server_set(addresses given, model::broker_kind kind, const progress& report);
  [[nodiscard]] const addresses& where() const { return where_; }

 private:
  addresses where_;
  std::optional<postgres_server> postgres_;
  std::optional<rabbitmq_server> rabbitmq_;
  std::optional<kafka_server> kafka_;
};

/// The real broker that stands for this kind.
inline std::string_view product_for(model::broker_kind kind) {
  return kind == model::broker_kind::log ? "Kafka" : "RabbitMQ";
}

}  // namespace outboxlab::live
