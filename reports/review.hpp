#pragma once

#include "reports/document.hpp"

namespace outboxlab::reports {

/// One way to fix a design, in words.
struct remedy_text {
  /// The `--set` flags that apply the remedy.
  std::string flags;
  /// Pairs of a label and a text: what the remedy means in practice, what it gives up and what it costs.
  std::vector<std::pair<std::string, std::string>> notes;
};

/// Everything that a review reports about one design or one drill.
struct reviewed {
  std::string name;
  std::string title;
  sim::labels names;
  report found;
  role_graph roles = {};
  /// The settings that the design's file sets, as "path = value".
  std::vector<std::string> settings = {};
  /// Draws a counterexample to a claim.
  std::function<timeline(const sim::counterexample&, std::size_t claim)> draw = {};
  /// The summary of the search for remedies; empty if there was no such search.
  std::string advice = {};
  std::vector<remedy_text> remedies = {};
  /// Null unless the design is a system with rules.
  std::shared_ptr<const model::sagas::system> system = {};
  /// What `bench` says of the design at its own rate, as a table and its notes. Empty if the design gives no rate.
  std::vector<std::vector<std::string>> sizing = {};
  std::vector<std::string> sizing_notes = {};
};

/// The scenario must outlive the result.
reviewed review_of(const scenario& subject, report found);

/// The cells of a comparison table: a header, then a row for each design with its result, its main verdicts, and any in
/// which the designs differ.
std::vector<std::vector<std::string>> comparison_of(const std::vector<reviewed>& designs);
inline constexpr const char* comparison_key =
    "* something beyond the bounds of the search breaks it; - it does not apply";

document review_document(const std::vector<reviewed>& designs);

}  // namespace outboxlab::reports
