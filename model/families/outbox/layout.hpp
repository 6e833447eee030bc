#pragma once

#include <optional>

#include "model/families/node_names.hpp"
#include "model/families/outbox/design.hpp"

namespace outboxlab::model::outbox {

/// The nodes of a design.
struct layout {
  explicit layout(const design& whole)
      : services(all.add("service", whole.orders.writers)),
        database(all.add("database")),
        relays(all.add("relay", whole.has_outbox() ? whole.relay.count : 0)),
        broker(all.add("broker")),
        consumers(all.add("consumer", whole.consumer.count * whole.consumer.groups)),
        consumer_database(all.add("consumer-database")) {
    if (whole.external.enabled) {
      external = all.add("external");
    }
    if (whole.cleanup.enabled || whole.external.guarded_by(guard_kind::reconcile)) {
      janitor = all.add("janitor");
    }
    if (whole.has_listener()) {
      listener = all.add("listener");
    }
  }

  roster all;
  std::vector<node_id> services;
  node_id database;
  std::vector<node_id> relays;
  node_id broker;
  /// Those of the first group, then those of the second, and so on.
  std::vector<node_id> consumers;
  node_id consumer_database;
  std::optional<node_id> external;
  std::optional<node_id> janitor;
  std::optional<node_id> listener;
};

}  // namespace outboxlab::model::outbox
