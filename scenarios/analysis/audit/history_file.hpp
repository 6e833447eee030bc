#pragma once

#include <istream>

#include "sim/core/labels.hpp"
#include "sim/core/plan.hpp"

/// Histories as JSON Lines: `replay --trace` writes them, and `audit` reads them.
namespace outboxlab::scenarios {

std::string trace_of(const sim::history& events, const sim::plan& planned, const sim::labels& names);

/// Goes before a trace of any family but the outbox, whose events of the same names mean other things.
std::string foreign_trace_heading();

struct logged_history {
  /// In time order.
  sim::history events;
  /// For each event, the line that it came from.
  std::vector<std::uint32_t> lines;
  sim::labels names;
  std::vector<std::string> warnings;
  std::size_t passed_over = 0;
  /// Commits with no key.
  std::size_t keyless = 0;
  bool timed = false;
  /// The last line stops in the middle.
  bool cut_short = false;
};

/// Reads line by line, and keeps only the events that claims need. Throws `input_error`.
logged_history read_history(std::istream& in, const std::string& name);

}  // namespace outboxlab::scenarios
