#pragma once

#include "scenarios/analysis/check.hpp"

/// Describes in words what a search has tried.
namespace outboxlab::scenarios {

/// The maximum number of requests in an exhaustive search. Each further fault multiplies the plans by several hundred.
inline std::size_t requests_for(std::size_t faults) { return faults <= 1 ? 3 : 2; }

/// Describes in full sentences what the search has tried.
std::vector<std::string> coverage_of(const scenario& subject, const check_options& options,
                                     const search_summary& searched);

std::string brief_coverage(const scenario& subject, const check_options& options, const search_summary& searched,
                           std::uint64_t runs_beyond);

}  // namespace outboxlab::scenarios
