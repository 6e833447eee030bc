#pragma once

#include "sim/core/backend.hpp"
#include "sim/search/counterexample.hpp"

namespace outboxlab::live::drill {

/// Shrinks findings and runs them again. A run takes seconds, so it tries all the smaller plans side by side, and
/// remembers the runs of a plan for the other claims that it breaks.
class confirmer {
 public:
  explicit confirmer(const sim::backend& programs) : programs_(programs) {}

  /// The smallest form of the plan that repeats well; or else the one that repeats best.
  sim::counterexample confirm(const sim::plan& planned, const sim::outcome& ran, std::size_t claim);
  /// Without shrinking.
  sim::counterexample repeat(const sim::plan& planned, const sim::outcome& ran, std::size_t claim);

 private:
  [[nodiscard]] std::vector<sim::outcome> run_all(const std::vector<sim::plan>& plans) const;

  const sim::backend& programs_;
  std::vector<std::pair<sim::plan, std::vector<sim::outcome>>> repeated_;
};

/// At least four times in five.
inline bool repeats_well(const sim::counterexample& found) { return found.repeats && found.repeats->reproduced >= 4; }

}  // namespace outboxlab::live::drill
