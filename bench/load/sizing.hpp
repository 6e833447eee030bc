#pragma once

#include "bench/load/load.hpp"
#include "scenarios/analysis/check.hpp"

namespace outboxlab::bench {

inline constexpr std::size_t most_combinations = 256;

/// One combination of settings, and all that the report says of it.
struct combination {
  scenarios::scenario design;
  /// The varied settings, by path.
  std::vector<std::pair<std::string, model::value>> set;
  load_result load = {};
  /// Of the actors and of the servers.
  capacities capacity = {};
  /// Those of the wanted claims that a search did not find to hold.
  std::vector<std::string_view> broken_claims = {};
  /// If not, those are only inconclusive.
  bool violates_claims = false;
  /// The requirements that it misses, as they were typed.
  std::vector<std::string> unmet = {};
  bool cheapest = false;

  /// How many times the rate the bottleneck could take.
  [[nodiscard]] double headroom() const;
  /// Those that cannot take the load. If there is any, the combination meets no requirement.
  [[nodiscard]] std::vector<std::string> short_stages() const;

  /// The lease that no healthy batch outlives; none without relays.
  [[nodiscard]] std::optional<sim::duration> shortest_safe_lease() const;
  [[nodiscard]] bool acceptable() const { return unmet.empty() && broken_claims.empty(); }
};

struct sizing_options {
  /// Each is "table.key=A,B,C".
  std::vector<std::string> vary = {};
  /// Each is like "p99<1s".
  std::vector<std::string> require = {};
  /// For the search that checks each combination's claims.
  std::uint64_t runs = scenarios::default_runs;
  std::uint64_t seed = 1;
  unsigned jobs = 0;
  /// Called now and then with the combinations finished and their number; false stops.
  std::function<bool(std::size_t, std::size_t)> go_on = {};
};

struct sizing {
  /// Only those that were finished.
  std::vector<combination> combinations;
  bool complete = true;
  /// The bound that a requirement puts on a figure, by the name that it has there.
  std::map<std::string_view, double> limits = {};
};

/// Throws `input_error` before it runs anything.
sizing run_sizing(const scenarios::source& base, const sizing_options& options);

/// A sentence on where a scenario's costs come from.
std::string costs_provenance(const scenarios::scenario& subject);

}  // namespace outboxlab::bench
