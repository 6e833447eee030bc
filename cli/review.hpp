#pragma once

#include "bench/load/capacity.hpp"
#include "cli/commands.hpp"
#include "scenarios/analysis/advice.hpp"
#include "scenarios/report/review.hpp"

namespace outboxlab::cli {

/// With a progress line.
scenarios::advice watched_advice(const scenarios::scenario& subject, const search_arguments& given,
                                 const std::vector<std::string>& keep = {});

/// A remedy, with the rates that its stages can sustain where the family has a load model.
struct ranked_remedy {
  const scenarios::remedy* cure;
  std::optional<bench::capacities> capacity;
};
std::vector<ranked_remedy> best_first(const std::vector<scenarios::remedy>& remedies);

std::string summary_of(const scenarios::advice& found, const scenarios::scenario& subject);
scenarios::told_remedy in_words(const ranked_remedy& ranked);

/// Adds the advice to a design's review.
void add_advice(const scenarios::advice& found, const scenarios::scenario& subject, scenarios::reviewed& design);

inline bool wants_review(const review_arguments& given) { return !given.html.empty() || !given.markdown.empty(); }
void write_review(const review_arguments& given, const std::vector<scenarios::reviewed>& designs);

}  // namespace outboxlab::cli
