#pragma once

#include <list>

#include "live/runtime/waiting.hpp"
#include "servers/kafka/client.hpp"

namespace outboxlab::live::kafka {

/// A producer on which any number of publishes can wait at once.
class sender {
 public:
  /// It connects, and finds the topic's leaders, before it returns.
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
  /// An eventfd, to which the library writes when it has reports.
  int wake_up_;
  /// A node for each publish under way, whose address the library has.
  std::list<std::optional<report>> reports_;
  bool reading_ = false;
  condition news_;
};

}  // namespace outboxlab::live::kafka
