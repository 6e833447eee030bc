#pragma once

#include "reports/vocabulary.hpp"
#include "scenarios/analysis/report.hpp"

/// Reports as people read them.
namespace outboxlab::reports {

/// Breaks lines at spaces to fit a terminal; `first` begins the first line, and as many spaces the others.
std::string wrapped(std::string_view first, std::string_view text);

/// So that it can be pasted into a shell.
std::string shell_word(const std::string& word);

std::string heading(const std::string& name, const std::string& title);

/// A brief report has only the expected and the default claims, and only sums up what was tried and assumed.
enum class length : std::uint8_t { brief, full };

/// A line for each claim.
std::string verdict_table(const report& found, length wanted = length::full);

/// What breaks one step beyond the bounds, under a heading.
std::string breaking_conditions(const report& found, length wanted = length::full);

/// One counterexample: its size, story, evidence and replay file.
std::string counterexample_text(const report& found, std::size_t claim, std::size_t which, const sim::labels& names);

/// The counterexamples of the expected and the default claims.
std::string deciding_stories(const report& found, const sim::labels& names);

/// The violated claims that are expected, or that the file was saved for; in other files, the default ones too.
std::vector<std::size_t> claims_to_report(const scenario& subject, const report& summary);

/// The violations that matter; and, where there is none or the run was written by hand, all that happened.
std::string stories_of(const scenario& subject, const replayed& run);

/// Coverage, assumptions, conditions and warnings; then the command to type next, if any, and the outcome in a line.
std::string closing_text(const report& found, length wanted = length::full, const std::string& next_command = "");

/// "as expected", or in capitals what else it is.
std::string_view result_text(standing overall);

/// One claim of one design, in a word or two: "VIOLATED", "holds*" if something beyond the bounds breaks it.
std::string verdict_cell(const claim_report& claim);
/// In its place, where what would break the claim is listed further down.
inline constexpr const char* holds_with_conditions = R"(holds, but see "What would break it")";

/// The cells in columns. Numbers are flush right.
std::string aligned(const std::vector<std::vector<std::string>>& rows, bool numbers);

}  // namespace outboxlab::reports
