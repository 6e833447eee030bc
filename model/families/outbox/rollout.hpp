#pragma once

#include <map>
#include <set>

#include "model/families/outbox/wiring.hpp"

namespace outboxlab::model::outbox {

/// Rolling deploys. In turn for each node of a fleet, its successor starts, and a while later the node gets SIGTERM.
class rollouts {
 public:
  /// Gives a node's actors, and wires the node if that is yet to be done.
  using node_source = std::function<wired_node&(node_id)>;

  rollouts(sim::scheduler& scheduler, const topology& whole, node_source wired)
      : scheduler_(scheduler), whole_(whole), wired_(std::move(wired)) {}

  /// Starts with `first`, which gets its SIGTERM `at_once` or after the overlap as the others do. It does nothing for
  /// a node of no fleet, or while that fleet's last deploy is still going on.
  void begin(node_id first, duration overlap, bool at_once);

  /// The node that now takes the requests for this one.
  [[nodiscard]] node_id serving_for(node_id original) const {
    return replaced_.contains(original) ? successor_of(original) : original;
  }

 private:
  struct rollout {
    /// The node that is being replaced is the last.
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
  /// By fleet.
  std::map<std::size_t, rollout> under_way_;
  /// Those that have had their SIGTERM, and have not been started since.
  std::set<node_id> replaced_;
  /// Rises as a node gets SIGTERM and as it goes, so that the end of an earlier grace finds nothing to kill.
  std::map<node_id, std::uint32_t> terminations_;
};

}  // namespace outboxlab::model::outbox
