#pragma once

#include "sim/search/counterexample.hpp"

namespace outboxlab::sim {

/// Makes counterexamples on a back end whose runs can differ each time. It keeps the run that broke the claim, since a
/// later run may not break it, and counts how many of five more runs do.
class confirmer {
 public:
  explicit confirmer(experiment tried) : tried_(std::move(tried)) {}

  /// Shrinks the plan and reruns it. Keeps the original if the shrunk plan reproduces badly, and less often than that.
  counterexample confirm(const plan& planned, const outcome& ran, std::size_t claim);
  /// Reruns the plan five times without shrinking it.
  counterexample repeat(const plan& planned, const outcome& ran, std::size_t claim);

 private:
  experiment tried_;
  /// The five reruns of each plan. They are kept because the plan may break other claims too.
  std::vector<std::pair<plan, std::vector<outcome>>> repeated_;
};

/// Whether the violation was reproduced in at least four of five reruns.
inline bool repeats_well(const counterexample& found) { return found.repeats && found.repeats->reproduced >= 4; }

}  // namespace outboxlab::sim
