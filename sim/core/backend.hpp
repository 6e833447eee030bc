#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <functional>
#include <optional>

#include "sim/core/outcome.hpp"
#include "sim/core/plan.hpp"
#include "sim/core/random.hpp"

namespace outboxlab::sim {

/// The name ids of steps and of kinds of event. A search collects the ids that it reaches, to show what it has tested.
using probe_set = boost::unordered_flat_set<name_id>;

/// What a search must know of the system under test in order to make plans for it.
struct outline {
  std::vector<std::string> nodes;
  /// How many nodes at the end of `nodes` are spares. A spare starts only if a fault, such as a deploy, starts it.
  std::size_t spare_nodes = 0;
  /// The target nodes that a search tries for each of a family's own kinds of fault. An empty target means the node
  /// that passes the step. A kind that is not listed acts on its usual node.
  std::vector<std::pair<const fault_kind*, std::optional<node_id>>> fault_targets;
  std::vector<claim> claims;
  /// The steps that the system's actors can pass.
  std::vector<const point*> steps;
  /// The durations at which the system's behaviour changes: polls, timeouts, leases, retentions.
  std::vector<duration> timers;
  std::function<std::vector<request>(random&)> draw_workload;
  /// Lists the workloads for an exhaustive search. The argument is the maximum number of requests in a workload.
  std::function<std::vector<std::vector<request>>(std::size_t)> small_workloads;
  /// If set, a run gives each request a key of its own. No variation of a plan can then make two requests share one.
  bool has_key_per_request = false;

  [[nodiscard]] std::size_t working_nodes() const { return nodes.size() - spare_nodes; }

  [[nodiscard]] std::optional<node_id> node_named(std::string_view name) const {
    const auto found = std::ranges::find(nodes, name);
    return found != nodes.end() ? std::optional(to_id<node_id>(found - nodes.begin())) : std::nullopt;
  }
};

enum class run_detail : std::uint8_t { verdicts, evidence };

/// Something that runs plans: the simulator, or real servers. Search and shrinking know nothing else of a run.
class backend {
 public:
  virtual ~backend() = default;

  [[nodiscard]] virtual const outline& system() const = 0;

  /// Runs one plan. A search may call this from several threads at once.
  [[nodiscard]] virtual outcome run(const plan& planned, run_detail wanted) const = 0;

  /// Whether running the same plan again always gives the same outcome.
  [[nodiscard]] virtual bool repeats() const = 0;
};

}  // namespace outboxlab::sim
