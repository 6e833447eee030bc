#pragma once

#include <memory>
#include <optional>

#include "model/families/node_names.hpp"
#include "model/families/outbox/design.hpp"
#include "model/sagas/system.hpp"

namespace outboxlab::model::outbox {

/// The nodes of one service, by role. A pod has several roles.
struct layout {
  std::vector<node_id> services;
  node_id database{};
  std::vector<node_id> relays;
  /// In a single hop: those of the first group, then those of the second, and so on.
  std::vector<node_id> consumers;
  /// In a system, the same as `database`.
  node_id consumer_database{};
  std::optional<node_id> external;
  std::optional<node_id> janitor;
  std::optional<node_id> listener;
};

struct placed_service {
  /// Its counts of writers, relays and consumers are those of `nodes`.
  design config;
  layout nodes = {};
  std::vector<std::uint16_t> groups = {};
  /// In a system it is the sender's [broker] that says what a topic is, and not this service's.
  bool reads_a_log = false;
  producer_config sending = {};
  /// `bench` holds these roles back, to measure each alone.
  instant relays_start{};
  instant consumers_start{};
};

/// What one node runs.
struct placement {
  std::size_t service = 0;
  bool takes_requests = false;
  /// Its position among the service's relays.
  std::optional<std::size_t> relay = {};
  bool consumes = false;
  std::vector<std::uint16_t> groups = {};
  /// A position in `topology::fleets`, for a node that a deploy can replace.
  std::optional<std::size_t> fleet = {};
  /// The node that then takes its place, and whose place it takes in the next deploy.
  node_id successor{};
};

/// Services with their databases, the topics between them, and the node of each role.
///
/// A single hop is the smallest case: one service that reads its own topic, and whose consumers have a database of
/// their own.
struct topology {
  struct group_place {
    std::size_t topic;
    /// Its position among that topic's readers.
    std::size_t reader;
  };

  /// Throws `bad_design`.
  explicit topology(design single_hop);
  /// A service's settings are under "services.NAME.". With no system, a single hop. Throws `bad_design`.
  topology(const values& given, std::shared_ptr<const sagas::system> whole);

  [[nodiscard]] const placed_service& service_at(node_id node) const {
    return services[placements[number(node)].service];
  }
  /// The workload and the faults are the same in every service's design.
  [[nodiscard]] const design& shared() const { return services.front().config; }
  [[nodiscard]] std::vector<node_id> entry_nodes() const;

  /// Null for a single hop.
  std::shared_ptr<const sagas::system> system;
  std::vector<placed_service> services;
  std::vector<topic_config> topics;
  std::vector<group_place> groups;
  node_names nodes;
  node_id broker{};
  /// One for each node.
  std::vector<placement> placements;
  /// The nodes that run one program, which a deploy replaces one after another. Their successors are the last nodes.
  std::vector<std::vector<node_id>> fleets;
  std::size_t spare_nodes = 0;
};

/// "services.orders.".
inline std::string settings_prefix(const sagas::service& owner) { return "services." + owner.name + "."; }

}  // namespace outboxlab::model::outbox
