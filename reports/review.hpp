#pragma once

#include "reports/document.hpp"

namespace outboxlab::reports {

/// One way to mend a design, in words.
struct remedy_text {
  /// The flags that make it.
  std::string flags;
  /// What it means in practice, what it gives up and what it costs, each under a label.
  std::vector<std::pair<std::string, std::string>> notes;
};

/// All that a review says of one design, or of one drill.
struct reviewed {
  std::string name;
  std::string title;
  sim::labels names;
  report found;
  role_graph roles = {};
  /// What its file has changed from the defaults, as "path = value".
  std::vector<std::string> settings = {};
  /// Draws a counterexample to a claim.
  std::function<timeline(const sim::counterexample&, std::size_t claim)> draw = {};
  /// Empty if no remedy was looked for.
  std::string advice = {};
  std::vector<remedy_text> remedies = {};
};

/// The scenario must outlive the result.
reviewed review_of(const scenario& subject, report found);

/// A row for each design, under a header: its expected and default claims, and its result.
std::vector<std::vector<std::string>> comparison_of(const std::vector<reviewed>& designs);
inline constexpr const char* comparison_key =
    "* something beyond the bounds of the search breaks it; - it does not apply";

document review_document(const std::vector<reviewed>& designs);

}  // namespace outboxlab::reports
