#pragma once

#include <memory>

#include "model/families/outbox/design.hpp"
#include "model/families/outbox/ports/outbox.hpp"

namespace outboxlab::model::outbox {

/// Decides which keys a relay may publish.
class ownership {
 public:
  virtual ~ownership() = default;

  /// Returns the relay's shards. Called before each batch. A relay that loses its shards still finishes the batch.
  virtual awaitable<shard_set> hold() = 0;
};

std::unique_ptr<ownership> make_ownership(relay_connection& database, const relay_config& config, std::size_t relay);

}  // namespace outboxlab::model::outbox
