#pragma once

#include "scenarios/analysis/report.hpp"

namespace outboxlab::scenarios {

inline constexpr std::uint64_t default_runs = 10'000;

struct check_options {
  std::uint64_t runs = default_runs;
  std::uint64_t seed = 1;
  /// Every plan of at most this many faults, in place of random ones.
  std::optional<std::size_t> exhaustive = {};
  /// Ends a random search early, as if fewer runs had been asked for.
  std::optional<sim::duration> time = {};
  bool every_cause = false;
  sim::search_options search = {};
};

/// A random search that ends by its time limit counts as complete.
sim::search_result run_search(const scenario& subject, const check_options& options);

/// Shrinks what a search has found, and says what it covered.
report report_on(const scenario& subject, const check_options& options, const sim::search_result& searched);

/// Both of the above.
report check(const scenario& subject, const check_options& options = {});

/// Writes a replay file for each counterexample, under `folder`, with names that begin with `stem`.
void save_replays(report& found, const scenario& subject, const std::string& folder, const std::string& stem);

/// 10000 as "10,000".
std::string with_commas(std::uint64_t count);

/// "1 fault", "2 faults".
std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace outboxlab::scenarios
