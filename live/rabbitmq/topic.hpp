#pragma once

#include <set>

#include "live/rabbitmq/connection.hpp"
#include "model/broker/message.hpp"

namespace outboxlab::live::rabbitmq {

/// The queues of one run, under a unique name. They go with this object.
class topic {
 public:
  /// An audited topic has one more queue, which nobody consumes, so that the copies can be counted afterwards.
  enum class auditing : std::uint8_t { off, on };

  /// Throws `input_error` if the server cannot be reached, or refuses.
  topic(std::string url, const design& config, auditing audit = auditing::on);
  topic(const topic&) = delete;
  topic& operator=(const topic&) = delete;
  ~topic() { remove_queues(); }

  [[nodiscard]] const std::string& url() const { return url_; }

  [[nodiscard]] std::vector<std::string> routes_of(const message& published) const;
  [[nodiscard]] std::string queue_of(std::uint16_t group) const;
  [[nodiscard]] std::string dead_letters_of(std::uint16_t group) const { return queue_of(group) + ".dead"; }
  /// Messages expire from it into the group's queue.
  [[nodiscard]] std::string delay_of(std::uint16_t group, duration backoff) const;

  /// While there are more of the first than of the second, no publish has a route.
  void unbind() { ++unbound_; }
  void bind() { --unbound_; }

  /// Deliveries that a consumer holds, by group. AMQP has no way to ask for them.
  std::multiset<std::pair<std::uint16_t, message_id>> unacknowledged;

  [[nodiscard]] bool has_work();
  /// Empties the queues, and gives the facts that they show: published, dead-lettered, and what is pending.
  sim::history take_facts();

 private:
  struct queue {
    std::string name;
    const sim::event_kind* shows;
    std::uint16_t group = 0;
    queue_arguments arguments = {};
  };

  void remove_queues();

  std::string url_;
  std::string name_;
  connection observer_;
  std::vector<queue> queues_;
  std::vector<std::string> routes_;
  int unbound_ = 0;
};

}  // namespace outboxlab::live::rabbitmq
