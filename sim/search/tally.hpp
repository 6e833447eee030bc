#pragma once

#include <map>

#include "sim/search/behaviour.hpp"

namespace outboxlab::sim {

/// Names the way in which a run broke a claim: what went wrong, and then either how, or which symptom each role showed.
std::string cause_of(const outline& system, const plan& planned, const outcome& ran, std::size_t claim);

/// The first part of a cause, which says what went wrong: "lost" for "lost, relay crash".
inline std::string_view what_went_wrong(std::string_view cause) { return cause.substr(0, cause.find(',')); }

/// What a set of runs has shown. Adding and merging give the same tally in any order.
struct tally {
  struct witness {
    plan planned;
    run_number number;
    /// The run's outcome. It is kept only on a back end whose runs may differ, because a rerun may not give it again.
    std::shared_ptr<const outcome> ran = {};

    [[nodiscard]] auto rank() const { return std::pair(plan_size(planned), number); }
  };

  struct claim_tally {
    std::uint64_t violated = 0;
    std::uint64_t inconclusive = 0;
    /// The smallest plan for each cause.
    std::map<std::string, witness> witnesses;
  };

  explicit tally(const experiment& tried);

  void add(const experiment& tried, const plan& planned, const outcome& ran, run_number number);
  void learn(const sightings& shown, const plan& planned, run_number number);
  void merge(const tally& other);

  [[nodiscard]] bool holds(std::size_t claim) const { return claims[claim].violated + claims[claim].inconclusive == 0; }

  std::uint64_t runs = 0;
  /// The number of chunks in the rounds that have finished.
  std::uint64_t chunks = 0;
  std::uint64_t tasks_run = 0;
  std::vector<claim_tally> claims;
  /// The steps that some run has passed, and the kinds of event that some run has recorded.
  probe_set reached;
  corpus seen;
  /// The kinds of site that only a fault has led to; see side_paths.hpp.
  corpus new_sites;
  /// For each scripted fault, whether any run injected it.
  std::vector<bool> script_fired;
};

}  // namespace outboxlab::sim
