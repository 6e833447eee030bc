#pragma once

#include "scenarios/analysis/report.hpp"
#include "sim/search/guided_plans.hpp"

namespace outboxlab::scenarios {

inline constexpr std::uint64_t default_runs = 10'000;

/// With no number of runs given: `default_runs`, and more if they are cheap, for an answer in about 3 s on two cores.
inline constexpr sim::search_budget default_budget{default_runs, 25'000, 7'500'000};

inline sim::search_budget budget_for(std::optional<std::uint64_t> runs) {
  return runs ? sim::search_budget{*runs} : default_budget;
}

struct check_options {
  std::optional<std::uint64_t> runs = {};
  std::uint64_t seed = 1;
  /// Every plan of at most this many faults, in place of the guided search.
  std::optional<std::size_t> exhaustive = {};
  /// Ends a guided search early, as if fewer runs had been asked for.
  std::optional<sim::duration> time = {};
  bool every_cause = false;
  /// After the search, takes one step beyond each of its bounds.
  bool beyond = false;
  /// What breaks there counts against the scenario.
  bool strict = false;
  sim::search_options search = {};
};

struct search_summary : sim::search_result {
  /// Of a guided search: how many single faults the small workloads have, and how many of them it ran.
  std::pair<std::size_t, std::size_t> single_faults = {};
};

/// A guided search that ends by its time limit counts as complete.
search_summary run_search(const scenario& subject, const check_options& options);

/// Shrinks what a search has found, and says what it covered.
report report_on(const scenario& subject, const check_options& options, const search_summary& searched);

/// Both of the above.
report check(const scenario& subject, const check_options& options = {});

}  // namespace outboxlab::scenarios
