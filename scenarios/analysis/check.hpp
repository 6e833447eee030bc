#pragma once

#include "scenarios/analysis/budget.hpp"
#include "scenarios/analysis/report.hpp"

namespace outboxlab::scenarios {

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
  /// How many hops the search's budget has paid for. Only the default budget grows with the hops.
  std::uint64_t hops = 1;
};

/// Runs the search. A guided search that reaches its time limit counts as complete.
search_summary run_search(const scenario& subject, const check_options& options);

/// Builds the report for a search: shrinks its findings, and describes what it covered.
report report_on(const scenario& subject, const check_options& options, const search_summary& searched);

/// Runs `run_search` and then `report_on`.
report check(const scenario& subject, const check_options& options = {});

}  // namespace outboxlab::scenarios
