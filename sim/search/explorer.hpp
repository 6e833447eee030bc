#pragma once

#include <functional>

#include "sim/search/fault_space.hpp"
#include "sim/search/tally.hpp"

namespace outboxlab::sim {

/// A set of plans that is run in rounds. A round is cut into numbered chunks, which can be run in any order and on any
/// thread. What a round runs may depend on the earlier rounds, but on nothing else.
class explorer {
 public:
  /// Receives each run, with its behaviours if the explorer learns from them. Returns false to stop early.
  using visitor = std::function<bool(const plan&, const outcome&, const behaviours&)>;

  virtual ~explorer() = default;

  /// Returns the number of chunks in the next round; 0 if there is none. The tally must not change during the round.
  virtual std::uint64_t next_round(const tally& so_far) = 0;
  virtual void explore(std::uint64_t chunk, const visitor& visit) const = 0;

  /// About how many runs there will be in all.
  [[nodiscard]] virtual std::uint64_t expected_runs() const = 0;
};

/// Explores exactly `runs` random plans, drawn from the seed with no feedback. Each further fault is chosen from the
/// run with the earlier faults. `guided_plans` is measured against this explorer.
std::unique_ptr<explorer> random_plans(const experiment& tried, std::uint64_t seed, std::uint64_t runs);

/// Draws one random plan, in the way that `random_plans` does.
plan draw_plan(const experiment& tried, std::uint64_t seed);

/// Explores every plan of at most `faults` faults, with lengths from the coarse ladder, on the small workloads of at
/// most `requests` requests. Pruning leaves out each fault that provably has the same effect as another.
std::unique_ptr<explorer> all_plans(const experiment& tried, std::size_t faults, std::size_t requests = 2,
                                    pruning mode = pruning::on);

/// The workloads that `all_plans` covers.
std::vector<std::vector<request>> covered_workloads(const experiment& tried, std::size_t requests);

}  // namespace outboxlab::sim
