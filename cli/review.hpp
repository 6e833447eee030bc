#pragma once

#include "cli/commands.hpp"
#include "reports/review.hpp"
#include "scenarios/analysis/advice.hpp"

namespace outboxlab::cli {

/// Adds the advice to a design's review.
void add_advice(const scenarios::advice& found, const scenarios::scenario& subject, reports::reviewed& design);

/// Adds what `bench` says, if the design's [workload] gives a rate.
void add_sizing(const scenarios::scenario& subject, reports::reviewed& design);

inline bool wants_review(const review_arguments& given) { return !given.html.empty() || !given.markdown.empty(); }
void write_review(const review_arguments& given, const std::vector<reports::reviewed>& designs);

}  // namespace outboxlab::cli
