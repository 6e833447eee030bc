#pragma once

#include <functional>

#include "sim/search/fault_space.hpp"
#include "sim/search/tally.hpp"

namespace outboxlab::sim {

/// A set of plans that is run in rounds. A round is cut into numbered chunks, which can be run in any order and on any
/// thread. The plans of a round may depend only on the earlier rounds.
class explorer {
 public:
  /// Receives each run, and what it has shown if the explorer learns from runs. Returns false to stop early.
  using visitor = std::function<bool(const plan&, const outcome&, const sightings&)>;

  virtual ~explorer() = default;

  /// Returns the number of chunks in the next round; 0 if there is none. The tally must not change during the round.
  virtual std::uint64_t next_round(const tally& so_far) = 0;
  virtual void explore(std::uint64_t chunk, const visitor& visit) const = 0;

  /// An estimate of the total number of runs.
  [[nodiscard]] virtual std::uint64_t expected_runs() const = 0;
};

/// Explores exactly `runs` random plans, drawn from the seed with no feedback. To add a fault, it runs the plan so far
/// and picks a site of that run. This explorer is the baseline against which `guided_plans` is measured.
std::unique_ptr<explorer> random_plans(const experiment& tried, std::uint64_t seed, std::uint64_t runs);

/// Draws one random plan, in the way that `random_plans` does.
plan draw_plan(const experiment& tried, std::uint64_t seed);

/// Explores every plan with at most `faults` faults, on each small workload of at most `requests` requests. Fault
/// lengths come from the coarse ladder. Pruning leaves out each fault that provably has the same effect as another.
std::unique_ptr<explorer> all_plans(const experiment& tried, std::size_t faults, std::size_t requests = 2,
                                    pruning mode = pruning::on);

/// The workloads that `all_plans` covers.
std::vector<std::vector<request>> covered_workloads(const experiment& tried, std::size_t requests);

}  // namespace outboxlab::sim
