#pragma once

#include "sim/search/tally.hpp"

namespace outboxlab::sim {

/// How often a plan broke its claim when it was run again.
struct repetition {
  std::uint32_t reproduced = 0;
  std::uint32_t tried = 0;
};

/// A shrunk plan that breaks a claim, and its run, with evidence.
struct counterexample {
  plan planned;
  outcome ran = {};
  std::string cause = {};
  /// The plan as it was found.
  plan unshrunk = {};
  /// How often reruns reproduced the violation. Set only on a back end whose runs may differ.
  std::optional<repetition> repeats = {};
};

/// The diagnosis of a counterexample to a claim, or null if it has none.
inline const diagnosis* diagnosis_in(const counterexample& found, std::size_t claim) {
  const auto known = found.ran.diagnoses.find(claim);
  return known != found.ran.diagnoses.end() ? &known->second : nullptr;
}

using cause_test = std::function<bool(const std::string&)>;

/// Shrinks the smallest plans that broke one claim. Returns the shortest counterexample first and, with `every_cause`,
/// the shortest for each other cause, except accepted ones. Throws `misuse` if runs differ on a back end whose
/// `repeats()` is true.
std::vector<counterexample> counterexamples(const experiment& tried, const tally& found, std::size_t claim,
                                            bool every_cause, const cause_test& is_accepted = {});

}  // namespace outboxlab::sim
