#pragma once

#include "model/families/outbox/design.hpp"
#include "model/families/outbox/ports/external.hpp"
#include "model/families/outbox/ports/inbox.hpp"

namespace outboxlab::model::outbox {

/// The ports of one consumer thread.
struct handler_ports {
  sim::host& host;
  consumer_connection& database;
  /// Null if the handler calls no outside API.
  external_api* outside;
  /// Differs between any two threads, and between two lives of one.
  std::uint32_t identity;
};

/// The business logic of a consumer.
class effect {
 public:
  effect(const handler_ports& ports, const design& config)
      : ports_(ports), external_(config.external), work_(config.costs.handler) {}

  /// Applies the message in the open transaction, and commits that. False if the handler has failed.
  awaitable<bool> commit(const message& received);

 private:
  [[nodiscard]] bool calls_outside(call_timing when) const {
    return ports_.outside != nullptr && external_.call == when;
  }
  awaitable<bool> call_outside(const message& received);
  std::optional<idempotency_key> key_for(const message& received);

  handler_ports ports_;
  const external_config& external_;
  duration work_;
  std::uint32_t calls_ = 0;
};

}  // namespace outboxlab::model::outbox
