#pragma once

#include "reports/vocabulary.hpp"
#include "scenarios/analysis/report.hpp"

// Findings as plain text for a terminal.
namespace outboxlab::reports {

/// The first lines of a counterexample: its claim and size, and its diagnosis if it has one.
std::string finding_head(const report& found, std::size_t claim, std::size_t which, const sim::labels& names);

/// A counterexample's cause, place and fix, for a page. Empty if it has no diagnosis.
std::vector<std::string> diagnosis_lines(const sim::counterexample& shown, std::size_t claim);

/// One counterexample: its first lines, story, evidence and replay file.
std::string counterexample_text(const report& found, std::size_t claim, std::size_t which, const sim::labels& names);

/// The counterexamples of the expected and the default claims.
std::string deciding_stories(const report& found, const sim::labels& names);

/// The violated claims to print. Claims with an expected verdict are always included. A saved run adds the claim that
/// it was saved for, and any other file adds the default claims.
std::vector<std::size_t> claims_to_report(const scenario& subject, const report& summary);

/// The stories of the violations to report. The story of the whole run comes first if there is no violation, or if the
/// file has hand-written requests.
std::string stories_of(const scenario& subject, const replayed& run);

}  // namespace outboxlab::reports
