#pragma once

#include "drill/config/drill_file.hpp"
#include "drill/proxy/codec.hpp"

namespace outboxlab::live::drill {

/// Work that is still to be done, and so keeps a run from its end.
struct backlog {
  std::string what;
  /// How long a timer of the broker may hold it back, if one does.
  sim::duration timer{};
};

/// One lane's part of the broker, as the lab itself reaches it. Any thread may call `publish`; the rest is
/// for the thread of the run. On Kafka, a queue is a topic.
class lane_broker {
 public:
  virtual ~lane_broker() = default;

  /// Takes note of the queues that a program has used.
  virtual void learn(const wire::traffic_notes& seen) = 0;
  /// Empties them all.
  virtual void reset() = 0;
  /// Makes a durable queue, unless there is one.
  virtual void ensure(const std::string& queue) = 0;

  /// A request, as `send.publish` places it.
  [[nodiscard]] virtual wire::broker_message message_for(const sending& how, const std::string& key,
                                                         const std::string& id, const std::string& body) const = 0;
  /// Returns once the broker has it. Throws if it refuses.
  virtual void publish(const wire::broker_message& message) = 0;
  /// Takes all that is ready in a queue, each as the text of all its parts.
  virtual std::vector<std::string> drain(const std::string& queue) = 0;

  /// What the programs have yet to consume, or may still be delivered to them, if anything.
  virtual std::optional<backlog> work_left() = 0;
  /// The queues that no program consumes from.
  virtual std::vector<std::string> unread_queues() = 0;
};

/// A virtual host, in which it repeats the declarations that `setup` has made.
std::unique_ptr<lane_broker> rabbitmq_lane(std::string url, const wire::traffic_notes& setup);
/// A whole cluster, in which it makes these topics.
std::unique_ptr<lane_broker> kafka_lane(const std::string& brokers, const std::map<std::string, int>& topics);

}  // namespace outboxlab::live::drill
