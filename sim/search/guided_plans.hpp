#pragma once

#include "sim/search/explorer.hpp"
#include "sim/search/fault_space.hpp"

namespace outboxlab::sim {

/// How long a guided search goes on. It counts no real time, so the result does not depend on the machine.
struct search_budget {
  std::uint64_t least_runs;
  /// Between the two, it stops after the first round by which it has run `tasks` tasks.
  std::uint64_t most_runs = least_runs;
  std::uint64_t tasks = 0;
};

struct guided_options {
  search_budget budget;
  std::uint64_t seed = 1;
  /// If given, plans get one of these faults, beside those within the experiment's bounds.
  std::optional<fault_menu> extra = {};
  /// Whether it lists the pairs of faults of orphaned_calls.hpp and stalled_steps.hpp. A benchmark turns them off.
  bool lists_hard_pairs = true;
};

/// A search that learns. It works through the single faults of the small workloads, and follows each that showed
/// something new with a second fault. Meanwhile it varies at random the plans whose runs showed a rare behaviour.
class guided_explorer : public explorer {
 public:
  /// How many single faults the small workloads have, and how many of them the rounds so far have taken.
  [[nodiscard]] virtual std::pair<std::size_t, std::size_t> single_faults() const = 0;
};

std::unique_ptr<guided_explorer> guided_plans(const experiment& tried, guided_options options);

}  // namespace outboxlab::sim
