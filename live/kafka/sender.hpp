#pragma once

#include <list>

#include "live/runtime/waiting.hpp"
#include "servers/kafka/client.hpp"

namespace outboxlab::live::kafka {

/// A producer on which any number of publishes can wait at once.
class sender {
 public:
  /// Blocks until it has connected and has found the topic's partition leaders.
  sender(asio::io_context& io, const std::string& brokers, const std::string& topic, properties settings);
  sender(const sender&) = delete;
  sender& operator=(const sender&) = delete;
  ~sender();

  struct report {
    rd_kafka_resp_err_t status;
    std::int64_t offset = 0;
  };
  awaitable<report> send(record sent);

  [[nodiscard]] rd_kafka_t* handle() const { return client_.get(); }

 private:
  awaitable<void> read();

  client client_;
  /// An eventfd, to which librdkafka writes when it has delivery reports.
  int wake_up_;
  /// A slot for the report of each publish in flight. It is a list because librdkafka holds each slot's address.
  std::list<std::optional<report>> reports_;
  bool reading_ = false;
  condition news_;
};

}  // namespace outboxlab::live::kafka
