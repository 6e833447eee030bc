#pragma once

#include "reports/vocabulary.hpp"
#include "scenarios/analysis/report.hpp"

namespace outboxlab::reports {

/// One run, as rows for a picture: a lane for each node that takes part, and a row for each thing that happens.
struct timeline {
  enum class sort : std::uint8_t { note, arrow, fault, quiet, violation };

  struct row {
    sort is;
    sim::instant time;
    /// Lanes; the same unless it is an arrow.
    std::size_t from;
    std::size_t to;
    std::string text;
    sim::message_id message = sim::message_id::none;
    /// How many events and sites the run had had by the end of this row.
    std::size_t position = 0;
    /// An arrow that never arrived.
    bool lost = false;
    /// A second message that it tells of.
    sim::message_id other = sim::message_id::none;
    /// Among `states`.
    std::size_t state = 0;
  };

  /// "locks", "lease", or the name of a fault, over the rows from `first` to `last`.
  struct bar {
    std::size_t lane;
    std::string_view what;
    std::size_t first;
    std::size_t last;
  };

  /// What an operator would find of each of `messages`.
  using state = std::vector<std::vector<std::string>>;

  std::vector<std::string> lanes;
  std::vector<row> rows;
  std::vector<bar> bars;
  std::vector<sim::message_id> messages;
  std::vector<state> states;
  std::size_t rows_left_out = 0;
};

inline constexpr std::size_t most_rows = 1500;
inline constexpr std::size_t most_messages_followed = 24;

/// Runs the plan again, and watches it. Marks the violations of `claims`. Past `most_rows`, it keeps the two ends, and
/// what lies near each fault and violation.
timeline timeline_of(const scenario& subject, const sim::plan& planned, const std::vector<std::size_t>& claims);

/// The same for a run that cannot be repeated, from its events alone. A state counts each message's facts so far.
timeline timeline_of(const sim::counterexample& found, const sim::labels& names, const report& summary,
                     std::size_t claim);

std::string mermaid_of(const timeline& run);

/// The rows alone, for a page with replay.css.
std::string diagram_html(const timeline& run);

/// One self-contained page. It has no script: radio buttons and style rules do the stepping and the following.
std::string page_of(const timeline& run, const std::string& name, const std::string& title, const sim::labels& names,
                    const report& summary);

}  // namespace outboxlab::reports
