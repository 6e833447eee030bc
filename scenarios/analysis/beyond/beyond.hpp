#pragma once

#include "scenarios/analysis/report.hpp"
#include "sim/search/search.hpp"

namespace outboxlab::scenarios {

/// What the extra searches have covered. Each extra search goes one step beyond a bound of the main search.
struct beyond_summary {
  /// A description of each step that was searched, for the report.
  std::vector<std::string> tried;
  /// The `cause` of each step. It is in `causes` if all of the step's runs finished, and in `unfinished` otherwise.
  std::vector<std::string> causes;
  std::vector<std::string> unfinished;
  std::uint64_t runs = 0;
  sim::probe_set reached;
  bool complete = true;
};

/// Searches one step beyond each bound, and adds the violations to the report. It covers each default or expected claim
/// that holds. A violation that shrinks to within the bounds is an ordinary counterexample, and changes the verdict.
/// Each step does about an eighth of the main search's work for one hop. `within` is that search's tally, for `hops`
/// hops.
beyond_summary look_beyond(const scenario& subject, const sim::tally& within, std::uint64_t hops, std::uint64_t seed,
                           const sim::search_options& options, report& found);

}  // namespace outboxlab::scenarios
