#pragma once

#include "scenarios/analysis/report.hpp"
#include "sim/search/search.hpp"

namespace outboxlab::scenarios {

/// What the steps beyond the bounds have covered.
struct beyond_summary {
  /// The steps that were taken, as a report lists them.
  std::vector<std::string> tried;
  /// Their causes: of those that were searched to the end, and of those in which some run was too long to finish.
  std::vector<std::string> causes;
  std::vector<std::string> unfinished;
  std::uint64_t runs = 0;
  sim::probe_set reached;
  bool complete = true;
};

/// Takes one step beyond each bound, for each default or expected claim that holds, and adds what breaks to the
/// report. A finding that shrinks to within the bounds is a counterexample like any other, and changes the verdict.
/// Each step works about an eighth as hard as the search `within` did.
beyond_summary look_beyond(const scenario& subject, const sim::tally& within, std::uint64_t seed,
                           const sim::search_options& options, report& found);

}  // namespace outboxlab::scenarios
