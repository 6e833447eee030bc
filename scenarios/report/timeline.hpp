#pragma once

#include "scenarios/analysis/report.hpp"

namespace outboxlab::scenarios {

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
    /// How many events had happened by the end of this row.
    std::size_t events_so_far = 0;
    /// An arrow that never arrived.
    bool lost = false;
  };

  /// "locks", "lease", or the name of a fault, over the rows from `first` to `last`.
  struct bar {
    std::size_t lane;
    std::string_view what;
    std::size_t first;
    std::size_t last;
  };

  /// What an operator would have found of each message, once so many events had happened.
  struct state {
    std::size_t events_so_far;
    std::vector<std::vector<std::string>> evidence;
  };

  std::vector<std::string> lanes;
  std::vector<row> rows;
  std::vector<bar> bars;
  std::vector<sim::message_id> messages;
  std::vector<state> states;
};

inline constexpr std::size_t most_rows = 1500;
inline constexpr std::size_t most_messages_followed = 24;

/// Runs the plan again, and watches it. Marks the violations of `claims`. Past `most_rows`, the middle is left out.
timeline timeline_of(const scenario& subject, const sim::plan& planned, const std::vector<std::size_t>& claims);

std::string mermaid_of(const timeline& run);

/// One self-contained page. It has no script: radio buttons and style rules do the stepping and the following.
std::string page_of(const timeline& run, const scenario& subject, const report& summary);

}  // namespace outboxlab::scenarios
