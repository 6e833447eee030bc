#pragma once

#include <istream>

#include "sim/labels.hpp"
#include "sim/plan.hpp"

/// Histories as JSON Lines: `replay --trace` writes them, and `audit` reads them.
namespace outboxlab::cli {

std::string trace_of(const sim::history& events, const sim::plan& planned, const sim::labels& names);

struct logged_history {
  /// In time order.
  sim::history events;
  /// For each event, the line that it came from.
  std::vector<std::uint32_t> lines;
  sim::labels names;
  std::vector<std::string> warnings;
  /// The last line stops in the middle.
  bool cut_short = false;
};

/// Reads line by line, and keeps only the events that claims need. Throws `input_error`.
logged_history read_history(std::istream& in, const std::string& name);

}  // namespace outboxlab::cli
