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
    /// Indexes into `lanes`. They are equal unless the row is an arrow.
    std::size_t from;
    std::size_t to;
    std::string text;
    sim::message_id message = sim::message_id::none;
    /// The number of events and sites in the run up to the end of this row.
    std::size_t position = 0;
    /// Whether the row is an arrow that never arrived.
    bool lost = false;
    /// A second message that the row is about, if any.
    sim::message_id other = sim::message_id::none;
    /// The row's index into `states`.
    std::size_t state = 0;
  };

  /// A bar on a lane, from row `first` to row `last`. `what` is "locks", "lease", or the name of a fault.
  struct bar {
    std::size_t lane;
    std::string_view what;
    std::size_t first;
    std::size_t last;
  };

  /// What the panel shows for one moment.
  struct state {
    /// For each of `messages`: the data that the servers store about that message.
    std::vector<std::vector<std::string>> stored;
    /// The bars that cross the row, such as "relay-1 holds a lease".
    std::vector<std::string> of_nodes;

    friend bool operator==(const state&, const state&) = default;
  };

  std::vector<std::string> lanes;
  std::vector<row> rows;
  std::vector<bar> bars;
  std::vector<sim::message_id> messages;
  std::vector<state> states;
  /// For a run of real programs: its cause, place and fix.
  std::vector<std::string> diagnosis;
  std::size_t rows_left_out = 0;
  std::size_t messages_left_out = 0;
};

inline constexpr std::size_t most_rows = 1500;
inline constexpr std::size_t most_messages_followed = 24;

/// Runs the plan again to build its timeline, and marks the violations of `claims`. With more than `most_rows` rows, it
/// keeps only the start, the end, and the rows near each fault and violation.
timeline timeline_of(const scenario& subject, const sim::plan& planned, const std::vector<std::size_t>& claims);

/// Builds a timeline from the events of a run that cannot be repeated. For each message, a state has its counts and
/// each node's last step.
timeline timeline_of(const sim::counterexample& found, const sim::labels& names, const report& summary,
                     std::size_t claim);

std::string mermaid_of(const timeline& run);

/// The diagram alone as HTML, for a page that includes replay.css.
std::string diagram_html(const timeline& run);

/// The run as a self-contained page with no script. Radio buttons and CSS let the reader select a row or a message.
std::string page_of(const timeline& run, const std::string& name, const std::string& title, const sim::labels& names,
                    const report& summary);

}  // namespace outboxlab::reports
