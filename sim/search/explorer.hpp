#pragma once

#include <functional>

#include "sim/search/experiment.hpp"

namespace outboxlab::sim {

/// A set of plans, cut into numbered chunks that can be run in any order, on any thread.
class explorer {
 public:
  /// Receives each run. Returns false to stop early.
  using visitor = std::function<bool(const plan&, const outcome&)>;

  virtual ~explorer() = default;
  [[nodiscard]] virtual std::uint64_t chunks() const = 0;
  virtual void explore(std::uint64_t chunk, const visitor& visit) const = 0;
};

/// Exactly `runs` plans, drawn from the seed. Each further fault is chosen from the run that holds the earlier ones.
std::unique_ptr<explorer> random_plans(const experiment& tried, std::uint64_t seed, std::uint64_t runs);

/// Every plan of at most `faults` faults, on the coarse ladder, over the small workloads of at most `requests`.
std::unique_ptr<explorer> all_plans(const experiment& tried, std::size_t faults, std::size_t requests = 2);

/// The workloads that `all_plans` covers.
std::vector<std::vector<request>> covered_workloads(const experiment& tried, std::size_t requests);

/// One plan such as `random_plans` draws.
plan draw_plan(const experiment& tried, std::uint64_t seed);

}  // namespace outboxlab::sim
