#pragma once

#include <map>
#include <set>

#include "model/families/outbox/wiring.hpp"

namespace outboxlab::model::outbox {

/// Runs rolling deploys. For each node of a fleet in turn, a successor starts, and a while later the node gets SIGTERM.
class rollouts {
 public:
  /// Returns a node's actors, and sets them up on first use.
  using node_source = std::function<wired_node&(node_id)>;

  rollouts(sim::scheduler& scheduler, const topology& whole, node_source wired)
      : scheduler_(scheduler), whole_(whole), wired_(std::move(wired)) {}

  /// Starts a deploy with the node `first`. If `at_once`, that node gets SIGTERM now; otherwise after the overlap, like
  /// the other nodes. Does nothing if the node is in no fleet, or if its fleet's last deploy is still running.
  void begin(node_id first, duration overlap, bool at_once);

  /// The node that takes the requests meant for `original`: that node, or its successor after a deploy.
  [[nodiscard]] node_id serving_for(node_id original) const {
    return replaced_.contains(original) ? successor_of(original) : original;
  }

 private:
  struct rollout {
    /// The nodes still to replace. The last one is being replaced now.
    std::vector<node_id> left;
    duration overlap;
  };

  [[nodiscard]] node_id successor_of(node_id old) const { return whole_.placements[number(old)].successor; }
  void start_next(std::size_t fleet, duration overlap);
  void terminate(std::size_t fleet);
  awaitable<void> exit_in_order(std::size_t fleet, node_id old);
  void remove(std::size_t fleet, node_id old, const sim::event& how);

  sim::scheduler& scheduler_;
  const topology& whole_;
  node_source wired_;
  /// The deploys in progress, by fleet.
  std::map<std::size_t, rollout> under_way_;
  /// The nodes that have had their SIGTERM, and have not been started since.
  std::set<node_id> replaced_;
  /// The number of SIGTERMs and exits of each node. A grace timer kills the node only if this number has not changed.
  std::map<node_id, std::uint32_t> terminations_;
};

}  // namespace outboxlab::model::outbox
