#pragma once

#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "drill/sandbox/worker_clock.hpp"
#include "servers/rabbitmq/frames.hpp"

namespace outboxlab::drill::rabbitmq {

using namespace servers::rabbitmq;

/// The queues of one virtual host, as learned from the programs' traffic. AMQP has no way to list queues.
struct known_queues {
  std::set<std::string> declared;
  std::set<std::string> consumed;
  std::set<std::string> streams;
  /// The queues that have a dead-letter exchange, each with its message TTL if it has one.
  std::map<std::string, std::optional<std::chrono::milliseconds>> dead_lettering;
  /// The longest TTL that a program has given a single message.
  std::optional<std::chrono::milliseconds> longest_expiration;
  /// When the last message with the header x-delay is due.
  moment delayed_until;
  /// The encoded methods that have declared or bound a queue or an exchange.
  std::vector<std::string> declarations;
};

/// A thread-safe `known_queues`. Codecs write to it on the proxies' thread, and the run's thread reads it.
class queue_book {
 public:
  /// `time` is the broker's clock. Without it, the book ignores the header x-delay.
  explicit queue_book(known_queues known = {}, const worker_clock* time = nullptr)
      : known_(std::move(known)), time_(time) {}

  void note_queue(const std::string& name, const amqp_table_t& arguments = {});
  void note_consumer(const std::string& queue);
  void note_publish(const amqp_message& published);
  void note_declaration(std::string_view encoded_method);
  /// Forgets a queue that the broker has deleted, such as an auto-delete queue whose consumer has left.
  void forget(const std::string& queue);

  [[nodiscard]] known_queues look() const;

 private:
  mutable std::mutex guard_;
  known_queues known_;
  const worker_clock* time_;
};

}  // namespace outboxlab::drill::rabbitmq
