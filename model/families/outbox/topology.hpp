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
  /// The consumer nodes. In a single hop: those of the first group, then those of the second, and so on.
  std::vector<node_id> consumers;
  /// The consumers' database. In a system, it is the same node as `database`.
  node_id consumer_database{};
  std::optional<node_id> external;
  std::optional<node_id> janitor;
  std::optional<node_id> listener;
};

struct placed_service {
  /// The service's design. Its counts of writers, relays and consumers match `nodes`.
  design config;
  layout nodes = {};
  std::vector<std::uint16_t> groups = {};
  /// Whether the service reads any topic that is a log. In a system, the sender's [broker] decides a topic's kind.
  bool reads_a_log = false;
  producer_config sending = {};
  /// When the relays and the consumers start. `bench` delays them, to measure each role alone.
  instant relays_start{};
  instant consumers_start{};
};

/// What one node runs.
struct placement {
  std::size_t service = 0;
  bool takes_requests = false;
  /// The node's position among the service's relays, if it runs one.
  std::optional<std::size_t> relay = {};
  bool consumes = false;
  std::vector<std::uint16_t> groups = {};
  /// A position in `topology::fleets`, for a node that a deploy can replace.
  std::optional<std::size_t> fleet = {};
  /// The node that replaces this node in a deploy. In the next deploy, the two nodes swap back.
  node_id successor{};
};

/// Services with their databases, the topics between them, and the node of each role.
///
/// A single hop is the smallest case: one service that reads its own topic, and whose consumers have a database of
/// their own.
struct topology {
  struct group_place {
    std::size_t topic;
    /// The group's position among that topic's readers.
    std::size_t reader;
  };

  /// Lays out a single hop. Throws `bad_design`.
  explicit topology(design single_hop);
  /// Lays out any system. A service's settings are under "services.NAME.". Throws `bad_design`.
  topology(const values& given, std::shared_ptr<const sagas::system> whole);

  [[nodiscard]] const placed_service& service_at(node_id node) const {
    return services[placements[number(node)].service];
  }
  /// The design from which to read the workload and the faults. These settings are the same for every service.
  [[nodiscard]] const design& shared() const { return services.front().config; }
  [[nodiscard]] std::vector<node_id> entry_nodes() const;

  /// The services and their rules.
  std::shared_ptr<const sagas::system> system = sagas::single_hop();
  std::vector<placed_service> services;
  std::vector<topic_config> topics;
  std::vector<group_place> groups;
  node_names nodes;
  node_id broker{};
  /// What each node runs, indexed by node id.
  std::vector<placement> placements;
  /// A fleet is the nodes that run one program. A deploy replaces them one by one. Successors come last in `nodes`.
  std::vector<std::vector<node_id>> fleets;
  std::size_t spare_nodes = 0;
};

/// The prefix of a service's setting paths, such as "services.orders.".
inline std::string settings_prefix(const sagas::service& owner) { return "services." + owner.name + "."; }

}  // namespace outboxlab::model::outbox
