#pragma once

#include "scenarios/analysis/report.hpp"
#include "sim/search/search.hpp"

namespace outboxlab::scenarios {

/// What the extra searches, each one step beyond a bound of the main search, have covered.
struct beyond_summary {
  /// A description of each step that was searched, for the report.
  std::vector<std::string> tried;
  /// The `cause` of each step: in `causes` if all its runs finished, in `unfinished` if some run was too long.
  std::vector<std::string> causes;
  std::vector<std::string> unfinished;
  std::uint64_t runs = 0;
  sim::probe_set reached;
  bool complete = true;
};

/// Searches one step beyond each bound, for each default or expected claim that holds, and adds what breaks to the
/// report. A finding that shrinks to within the bounds is an ordinary counterexample, and changes the verdict. Each
/// step does about an eighth of the work of the main search, whose tally is `within`.
beyond_summary look_beyond(const scenario& subject, const sim::tally& within, std::uint64_t seed,
                           const sim::search_options& options, report& found);

}  // namespace outboxlab::scenarios
