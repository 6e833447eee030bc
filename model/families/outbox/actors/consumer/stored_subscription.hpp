#pragma once

#include "model/broker/forwarding_subscription.hpp"
#include "model/families/outbox/actors/drain.hpp"
#include "model/families/outbox/design.hpp"
#include "model/families/outbox/ports/inbox.hpp"

namespace outboxlab::model::outbox {

/// Stores each message in the consumer's own database, and acknowledges it to the broker. Handlers read that copy.
class stored_subscription final : public forwarding_subscription {
 public:
  /// Gives a connection that no other task is using.
  using connection_source = std::function<consumer_connection&()>;

  stored_subscription(sim::host& host, subscription& broker, connection_source connect, const consumer_config& config,
                      drain& work);

  awaitable<result<deliveries>> receive(std::size_t most) override;
  awaitable<result<done>> acknowledge(const delivery& handled) override;
  awaitable<result<done>> requeue(const delivery& failed, duration after) override;

 private:
  awaitable<void> take_in(consumer_connection& database);

  template <class Statement>
  awaitable<result<done>> on_spare_connection(Statement run);

  sim::host& host_;
  drain& drain_;
  connection_source connect_;
  const consumer_config& config_;
  consumer_connection& reader_;
  std::vector<consumer_connection*> spare_;
  /// The receipts of the messages that threads are working on.
  std::vector<std::uint64_t> in_hand_;
};

}  // namespace outboxlab::model::outbox
