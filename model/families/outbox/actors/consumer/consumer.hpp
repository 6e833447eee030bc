#pragma once

#include "model/families/outbox/actors/consumer/dispatcher.hpp"
#include "model/families/outbox/actors/consumer/stored_subscription.hpp"
#include "model/families/outbox/design.hpp"

namespace outboxlab::model::outbox {

struct consumer_ports {
  sim::host& host;
  subscription& broker;
  stored_subscription::connection_source connect;
  /// Makes the ports for one more thread.
  std::function<handler_ports()> equip_thread;
  drain& work;
};

/// Takes messages from the broker, and passes each through the dispatcher, the dedupe check and the effect.
class consumer {
 public:
  consumer(const consumer_ports& ports, const design& config);

  awaitable<void> run();

 private:
  sim::host& host_;
  std::size_t prefetch_;
  drain& drain_;
  std::unique_ptr<stored_subscription> stored_;
  subscription& source_;
  remembered_ids memory_;
  std::unique_ptr<dispatcher> dispatcher_;
};

}  // namespace outboxlab::model::outbox
