#pragma once

#include "bench/load/load.hpp"
#include "scenarios/analysis/check.hpp"

namespace outboxlab::bench {

inline constexpr std::size_t most_combinations = 256;

/// One combination of settings, and its results.
struct combination {
  scenarios::scenario design;
  /// The varied settings, by path.
  std::vector<std::pair<std::string, model::value>> set;
  load_result load = {};
  /// The capacities of the actors and of the servers.
  capacities capacity = {};
  /// The stages that are slow because the load has few keys or a hot key, with their capacities on many even keys. Only
  /// the bottleneck and the stages that cannot keep up are listed.
  std::vector<stage_capacity> limited_by_keys = {};
  /// The wanted claims that the search found violated or inconclusive.
  std::vector<std::string_view> broken_claims = {};
  /// Whether a claim in `broken_claims` is violated. If false, they are all only inconclusive.
  bool violates_claims = false;
  /// The requirements that the combination misses, as they were typed.
  std::vector<std::string> unmet = {};
  bool cheapest = false;

  /// The bottleneck's capacity divided by the needed rate.
  [[nodiscard]] double headroom() const;
  /// The stages that cannot keep up with the load. With such a stage, the combination meets no requirement.
  [[nodiscard]] std::vector<std::string> short_stages() const;

  /// The shortest lease that is longer than any batch without faults; nothing if there are no relays.
  [[nodiscard]] std::optional<sim::duration> shortest_safe_lease() const;
  [[nodiscard]] bool acceptable() const { return unmet.empty() && broken_claims.empty(); }
};

struct sizing_options {
  /// The `--vary` arguments, each "table.key=A,B,C".
  std::vector<std::string> vary = {};
  /// The `--require` arguments, such as "p99<1s".
  std::vector<std::string> require = {};
  /// The number of runs in the search that checks each combination's claims.
  std::uint64_t runs = scenarios::default_runs;
  std::uint64_t seed = 1;
  unsigned jobs = 0;
  /// Called from time to time with the number of finished combinations and the total. Return false to stop.
  std::function<bool(std::size_t, std::size_t)> go_on = {};
};

struct sizing {
  /// The combinations that were finished. An interrupt leaves out the rest.
  std::vector<combination> combinations;
  bool complete = true;
  /// The limit that the requirements put on each figure, by the figure's name, such as "p99".
  std::map<std::string_view, double> limits = {};
};

/// Runs every combination under load, and checks its claims. Bad input throws `input_error` before anything runs.
sizing run_sizing(const scenarios::source& base, const sizing_options& options);

/// A sentence on where a scenario's costs come from.
std::string costs_provenance(const scenarios::scenario& subject);

}  // namespace outboxlab::bench
