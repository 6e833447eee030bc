#pragma once

#include "sim/search/counterexample.hpp"

namespace outboxlab::sim {

/// Makes counterexamples on a back end whose runs need not repeat. It keeps the run that broke the claim, as no later
/// one need do so, and counts how often five more runs break it too.
class confirmer {
 public:
  explicit confirmer(experiment tried) : tried_(std::move(tried)) {}

  /// Shrinks the plan, unless the shrunk one repeats badly and worse than the whole.
  counterexample confirm(const plan& planned, const outcome& ran, std::size_t claim);
  /// The same without shrinking.
  counterexample repeat(const plan& planned, const outcome& ran, std::size_t claim);

 private:
  experiment tried_;
  /// The five runs of each plan are kept, as the plan may break other claims too.
  std::vector<std::pair<plan, std::vector<outcome>>> repeated_;
};

/// Whether it has come again in at least four runs of five.
inline bool repeats_well(const counterexample& found) { return found.repeats && found.repeats->reproduced >= 4; }

}  // namespace outboxlab::sim
