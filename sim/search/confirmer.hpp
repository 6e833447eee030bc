#pragma once

#include "sim/search/counterexample.hpp"

namespace outboxlab::sim {

/// Makes counterexamples on a back end whose runs can differ each time. It keeps the run that broke the claim, because
/// a rerun may not break the claim. It also reruns the plan five times, and counts the violations.
class confirmer {
 public:
  explicit confirmer(experiment tried) : tried_(std::move(tried)) {}

  /// Shrinks the plan and reruns it. If the shrunk plan fails `repeats_well`, returns the plan that reproduces more
  /// often: the shrunk one or the original.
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
