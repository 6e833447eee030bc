#pragma once

#include "sim/search/experiment.hpp"

namespace outboxlab::sim {

/// Searches go no further into a retry loop than this many passes of one point with one message.
inline constexpr std::uint32_t deepest_occurrence = 4;

/// Whether a site lies beyond that. Only passes between the same two nodes count, so that one call to each of many
/// participants is not taken for retries.
bool too_deep(const outcome& ran, std::size_t site);

/// One length below all timers, one just above each, and the longest allowed.
std::vector<duration> coarse_ladder(const experiment& tried);

/// The coarse ladder, and lengths just below and between the timers.
std::vector<duration> fine_ladder(const experiment& tried);

/// The lengths of races, rising. The races of one plan last no longer in all than the last of these, which is shorter
/// than any timer.
std::vector<duration> race_ladder(const experiment& tried);

/// How many times the run has passed this site's point with its message, this time included.
std::uint32_t occurrence(const outcome& ran, std::size_t site);

/// Every fault of one kind that can strike at a site of a run, with no length yet.
void add_faults_at(const outline& system, const outcome& ran, std::size_t site, const fault_kind& kind,
                   std::vector<fault>& out);

}  // namespace outboxlab::sim
