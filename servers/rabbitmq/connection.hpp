#pragma once

#include <amqp.h>

#include <map>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "servers/rabbitmq/frames.hpp"

namespace outboxlab::servers::rabbitmq {

using queue_arguments = std::map<std::string, std::variant<std::int64_t, std::string>>;

struct envelope {
  /// The queues that get a copy of the message. If the list is empty, the message is unroutable.
  std::vector<std::string> queues;
  std::string body;
};

struct fetched {
  std::string body;
  std::uint64_t tag = 0;
  bool redelivered = false;
  std::string id;
  /// The message's encoded properties, which include the id and the headers, followed by its routing key.
  std::string labels;
};

struct queue_size {
  std::size_t ready = 0;
  std::size_t consumers = 0;
};

/// The broker's answer to a publish. The answer names the publish by its sequence number.
struct notice {
  enum class kind : std::uint8_t { confirmed, rejected, returned };

  kind is;
  std::uint64_t number;
  bool and_all_before = false;
};

/// One AMQP connection with one channel. Its calls block, and throw on failure. It closes with no AMQP handshake.
class connection {
 public:
  /// Throws `input_error` if the server cannot be reached, or refuses.
  explicit connection(std::string url);

  /// Makes a durable queue unless it exists. Returns the number of ready messages in the queue.
  std::size_t declare(const std::string& queue, const queue_arguments& arguments);
  void remove(const std::string& queue);

  /// Counts a queue's ready messages and consumers. If the queue is missing, it throws and the connection is unusable.
  queue_size count(const std::string& queue);
  void purge(const std::string& queue);
  /// Sends an encoded method that declares or binds something, and waits for the answer.
  void declare(std::string_view encoded_method);
  std::optional<fetched> get(const std::string& queue);
  /// Acknowledges a delivery, and waits until the broker has processed the acknowledgement.
  void acknowledge(std::uint64_t tag);

  void ask_for_confirms();
  /// Publishes a message as persistent and mandatory. Returns the publish's sequence number.
  std::uint64_t publish(const envelope& sent);
  /// Publishes a message with exactly the given exchange, routing key and properties.
  void publish(const amqp_message& sent);
  /// Returns the next notice that has arrived, or nullopt if there is none. It does not block.
  std::optional<notice> next_notice();
  [[nodiscard]] int socket() const { return amqp_get_sockfd(state_.get()); }

 private:
  std::unique_ptr<amqp_connection_state_t_, decltype(&amqp_destroy_connection)> state_;
  std::uint64_t published_ = 0;
};

}  // namespace outboxlab::servers::rabbitmq
