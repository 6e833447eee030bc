#pragma once

#include <mutex>

#include "live/rabbitmq/connection.hpp"

namespace outboxlab::live::drill {

/// One lane's virtual host, as the lab itself reaches it. Any thread may use it.
class lane_broker {
 public:
  /// Repeats the declarations that `setup` has made.
  lane_broker(std::string url, const wire::traffic_notes& setup);

  /// Takes note of the queues that a program has used.
  void learn(const wire::traffic_notes& seen);
  /// Empties them all.
  void reset();

  /// Makes a durable queue, unless there is one.
  void ensure(const std::string& queue);
  /// Returns once the broker has it. Throws if there is no such exchange.
  void publish(const wire::amqp_message& message);
  /// Takes all that is ready in a queue, each as its id and its body.
  std::vector<std::string> drain(const std::string& queue);
  /// Those that some program consumes from, and that have messages ready.
  std::vector<std::string> queues_with_work();
  /// Those that none does.
  std::vector<std::string> unread_queues();

 private:
  /// False if the broker has refused, as for a queue that has gone with its consumer.
  template <class Call>
  bool attempt(Call call);

  std::mutex guard_;
  std::string url_;
  std::optional<rabbitmq::connection> connection_;
  std::set<std::string> queues_;
  std::set<std::string> consumed_;
};

}  // namespace outboxlab::live::drill
