#pragma once

#include <memory>

#include "model/families/outbox/design.hpp"
#include "model/families/outbox/ports/outbox.hpp"

namespace outboxlab::model::outbox {

/// Decides which keys a relay may publish.
class ownership {
 public:
  virtual ~ownership() = default;

  /// Asked before each batch. Nothing stops a relay that loses its shards from finishing the batch in hand.
  virtual awaitable<shard_set> hold() = 0;
};

std::unique_ptr<ownership> make_ownership(relay_connection& database, const relay_config& config, std::size_t relay);

}  // namespace outboxlab::model::outbox
