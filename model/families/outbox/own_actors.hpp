#pragma once

#include <functional>

#include "model/families/outbox/ports/inbox.hpp"
#include "model/families/outbox/ports/outbox.hpp"

namespace outboxlab::model::outbox {

/// What a user's own relay works with. The references stay valid until the node crashes, which ends the coroutine.
struct relay_context {
  sim::host& host;
  relay_connection& database;
  producer& broker;
  /// The relay's number, from 0 to `relay.count` - 1.
  std::size_t index;
};

/// What a user's own consumer works with. The references stay valid until the node crashes.
struct consumer_context {
  sim::host& host;
  subscription& broker;
  consumer_connection& database;
};

/// A user's coroutines. Each one that is set replaces the built-in actor, and is started again after a crash.
struct own_actors {
  std::function<awaitable<void>(relay_context)> relay;
  std::function<awaitable<void>(consumer_context)> consumer;
};

}  // namespace outboxlab::model::outbox
