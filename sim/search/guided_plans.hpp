#pragma once

#include "sim/search/explorer.hpp"
#include "sim/search/fault_space.hpp"

namespace outboxlab::sim {

/// How long a guided search goes on. The budget does not use real time, so the result does not depend on the machine.
struct search_budget {
  std::uint64_t least_runs;
  /// Between `least_runs` and `most_runs`, the search stops after the round in which it reaches `tasks` tasks.
  std::uint64_t most_runs = least_runs;
  std::uint64_t tasks = 0;
  /// When that budget is spent, the search still runs the remaining single faults, if there are no more than these.
  std::uint64_t most_singles = 0;
};

struct guided_options {
  search_budget budget;
  std::uint64_t seed = 1;
  /// If set, each plan gets one of these faults, in addition to those within the experiment's bounds.
  std::optional<fault_menu> extra = {};
  /// Whether to try the fault pairs of orphaned_calls.hpp and stalled_steps.hpp. A benchmark turns them off.
  bool lists_hard_pairs = true;
};

/// A search that learns from its runs. It tries every single fault on the small workloads and their side paths, and
/// adds a second fault to each plan that showed a new behaviour. Meanwhile it randomly varies the plans that showed a
/// rare behaviour.
class guided_explorer : public explorer {
 public:
  /// How many single faults the small workloads have, and how many of them the rounds so far have taken.
  [[nodiscard]] virtual std::pair<std::size_t, std::size_t> single_faults() const = 0;
  /// How many chunks have been guided. Any later ones have only run the remaining single faults.
  [[nodiscard]] virtual std::uint64_t guided_chunks() const = 0;
};

std::unique_ptr<guided_explorer> guided_plans(const experiment& tried, guided_options options);

}  // namespace outboxlab::sim
