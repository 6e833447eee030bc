#pragma once

#include "bench/load/sizing.hpp"

namespace outboxlab::bench {

/// A header row, then a row for each combination, in words. The terminal and the web page show the same cells.
std::vector<std::vector<std::string>> sizing_cells(const sizing& report, bool has_requirements);

/// "relay.count=2 relay.batch=10", or the scenario's name if nothing is varied.
std::string label_of(const combination& one);

/// The outcome of the requirements, what the figures mean, and any warnings.
std::vector<std::string> sizing_notes(const sizing& report, const std::vector<std::string>& requirements,
                                      std::uint64_t runs);

std::string rate_text(double per_second);

}  // namespace outboxlab::bench
