#pragma once

#include "scenarios/analysis/report.hpp"
#include "sim/search/guided_plans.hpp"

namespace outboxlab::scenarios {

inline constexpr std::uint64_t default_runs = 10'000;

/// The budget without --runs: `default_runs`, or more if runs are cheap. It takes about 3 s on two cores. A
/// system has more single faults than fit in that, and takes longer.
inline constexpr sim::search_budget default_budget{default_runs, 25'000, 7'500'000, 150'000};

inline sim::search_budget budget_for(std::optional<std::uint64_t> runs) {
  return runs ? sim::search_budget{*runs} : default_budget;
}

struct check_options {
  std::optional<std::uint64_t> runs = {};
  std::uint64_t seed = 1;
  /// If set, runs every plan with at most this many faults, instead of the guided search.
  std::optional<std::size_t> exhaustive = {};
  /// A time limit. It ends a guided search early, as if fewer runs had been asked for.
  std::optional<sim::duration> time = {};
  bool every_cause = false;
  /// Whether to search one step beyond each bound after the main search.
  bool beyond = false;
  /// Whether a claim that breaks beyond the bounds fails the check.
  bool strict = false;
  sim::search_options search = {};
};

struct search_summary : sim::search_result {
  /// For a guided search: the number of possible single faults in the small workloads, and the number that were run.
  std::pair<std::size_t, std::size_t> single_faults = {};
  std::uint64_t guided_chunks = 0;
};

/// Runs the search. A guided search that reaches its time limit counts as complete.
search_summary run_search(const scenario& subject, const check_options& options);

/// Builds the report for a search: shrinks its findings, and describes what it covered.
report report_on(const scenario& subject, const check_options& options, const search_summary& searched);

/// Runs `run_search` and then `report_on`.
report check(const scenario& subject, const check_options& options = {});

}  // namespace outboxlab::scenarios
