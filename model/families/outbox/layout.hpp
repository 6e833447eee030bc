#pragma once

#include <optional>

#include "model/families/node_names.hpp"
#include "model/families/outbox/design.hpp"

namespace outboxlab::model::outbox {

/// The nodes of a design.
struct layout {
  explicit layout(const design& config)
      : services(all.add("service", config.requests.writers)),
        database(all.add("database")),
        relays(all.add("relay", config.has_outbox() ? config.relay.count : 0)),
        broker(all.add("broker")),
        consumers(all.add("consumer", config.consumer.count * config.consumer.groups)),
        consumer_database(all.add("consumer-database")) {
    if (config.external.enabled) {
      external = all.add("external");
    }
    if (config.cleanup.enabled || config.external.guarded_by(guard_kind::reconcile)) {
      janitor = all.add("janitor");
    }
    if (config.has_listener()) {
      listener = all.add("listener");
    }
  }

  node_names all;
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
