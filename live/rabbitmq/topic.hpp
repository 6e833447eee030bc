#pragma once

#include <set>

#include "live/runtime/real_broker.hpp"
#include "model/broker/message.hpp"
#include "servers/rabbitmq/connection.hpp"

namespace outboxlab::live::rabbitmq {

/// A topic on RabbitMQ, as a queue for each group. With auditing, one more queue keeps a copy of every message.
class topic final : public real_broker {
 public:
  /// Throws `input_error` if the server cannot be reached, or refuses.
  topic(std::string url, const design& config, auditing audit);
  topic(const topic&) = delete;
  topic& operator=(const topic&) = delete;
  ~topic() override { remove_queues(); }

  std::unique_ptr<producer> connect_producer(const link& via, const sim::operation& publish) override;
  std::unique_ptr<subscription> subscribe(const link& via, std::uint16_t group) override;
  void unbind() override { ++unbound_; }
  void bind() override { --unbound_; }
  [[nodiscard]] bool has_work() override;
  sim::history take_facts() override;

  [[nodiscard]] const std::string& url() const { return url_; }

  [[nodiscard]] std::vector<std::string> routes_of(const message& published) const;
  [[nodiscard]] std::string queue_of(std::uint16_t group) const;
  [[nodiscard]] std::string dead_letters_of(std::uint16_t group) const { return queue_of(group) + ".dead"; }
  /// The name of the delay queue for a backoff. Its messages expire into the group's queue.
  [[nodiscard]] std::string delay_of(std::uint16_t group, duration backoff) const;

  /// The deliveries that consumers hold, by group. They are tracked here because AMQP has no way to list them.
  std::multiset<std::pair<std::uint16_t, message_id>> unacknowledged;

 private:
  struct queue {
    std::string name;
    const sim::event_kind* shows;
    std::uint16_t group = 0;
    queue_arguments arguments = {};
  };

  void remove_queues();

  const design& design_;
  std::string url_;
  std::string name_;
  rabbitmq::connection observer_;
  std::vector<queue> queues_;
  std::vector<std::string> routes_;
  int unbound_ = 0;
};

}  // namespace outboxlab::live::rabbitmq
