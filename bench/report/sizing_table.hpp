#pragma once

#include "bench/load/sizing.hpp"

namespace outboxlab::bench {

/// The cells of the results table, for the terminal and the web page: a header row, then a row for each combination.
std::vector<std::vector<std::string>> sizing_cells(const sizing& report, bool has_requirements);

/// A combination's label, such as "relay.count=2 relay.batch=10", or the scenario's name if nothing is varied.
std::string label_of(const combination& one);

/// The notes under the table: whether the requirements are met, what the figures mean, and any warnings. `runs` is the
/// length of the search for the column "claims", if that is shown.
std::vector<std::string> sizing_notes(const sizing& report, const std::vector<std::string>& requirements,
                                      std::optional<std::uint64_t> runs);

std::string rate_text(double per_second);

}  // namespace outboxlab::bench
