#pragma once

#include "reports/vocabulary.hpp"
#include "scenarios/analysis/report.hpp"

/// Reports as plain text for a terminal.
namespace outboxlab::reports {

/// Wraps text at spaces to fit a terminal. The first line begins with `first`, and the others are indented to match.
std::string wrapped(std::string_view first, std::string_view text);

/// Quotes a word, if needed, so that it can be pasted into a shell.
std::string shell_word(const std::string& word);

std::string heading(const std::string& name, const std::string& title);

/// A brief report has only the expected and the default claims, and only sums up what was tried and assumed.
enum class length : std::uint8_t { brief, full };

/// The table of verdicts, with a line for each claim.
std::string verdict_table(const report& found, length wanted = length::full);

/// The section on what breaks a claim one step beyond the bounds; empty if nothing does.
std::string breaking_conditions(const report& found, length wanted = length::full);

/// The end of a report: coverage, assumptions, conditions, warnings, any command to run next, and the result line.
std::string closing_text(const report& found, length wanted = length::full, const std::string& next_command = "");

/// The overall result as text: "as expected", "INCONCLUSIVE" or "NOT AS EXPECTED".
std::string_view result_text(standing overall);

/// A claim's verdict for a table cell, such as "VIOLATED", or "holds*" if it breaks beyond the bounds.
std::string verdict_cell(const claim_report& claim);
/// The text that replaces "holds*" in a report that has the section "What would break it".
inline constexpr const char* holds_with_conditions = R"(holds, but see "What would break it")";

/// Lays out the cells in columns. They are right-aligned if `numbers` is set.
std::string aligned(const std::vector<std::vector<std::string>>& rows, bool numbers);

/// The faults that a program or server of a drill has met, such as "12 crash, 3 delay".
std::string faults_met_by(const scenarios::participant_report& participant);

}  // namespace outboxlab::reports
