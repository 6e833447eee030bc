#include "reports/github.hpp"

#include <fmt/format.h>

#include "reports/stories.hpp"

namespace outboxlab::reports {
namespace {

std::string workflow_text(std::string_view text, std::string_view special) {
  std::string safe;
  for (const char letter : sim::printable_lines(text)) {
    safe +=
        special.find(letter) != std::string_view::npos ? fmt::format("%{:02X}", int{letter}) : std::string(1, letter);
  }
  return safe;
}

}  // namespace

std::string github_annotations(const std::string& source, const report& found, const sim::labels& names) {
  std::string lines;
  for (std::size_t claim = 0; claim < found.claims.size(); ++claim) {
    const claim_report& about = found.claims[claim];
    for (std::size_t which = 0;
         about.against_expectation() == standing::differs && which < about.counterexamples.size(); ++which) {
      const sim::diagnosis* why = diagnosis_in(about.counterexamples[which], claim);
      const bool has_line = why != nullptr && !why->file.empty();
      lines += fmt::format("::error file={},line={},title={} is violated::{}\n",
                           workflow_text(has_line ? why->file : source, "%\n:,"), has_line ? why->line : 1,
                           about.claim.name, workflow_text(counterexample_text(found, claim, which, names), "%\n"));
    }
  }
  return lines;
}

}  // namespace outboxlab::reports
