#pragma once

#include "sim/search/experiment.hpp"

namespace outboxlab::sim {

/// Searches go no further into a retry loop than this many passes of one point with one message.
inline constexpr std::uint32_t deepest_occurrence = 4;

/// Whether a site lies beyond that. Only passes between the same two nodes count, so that one call to each of many
/// participants is not taken for retries.
bool too_deep(const outcome& ran, std::size_t site);

/// Faults to choose from: each kind, with each length if it takes one.
struct fault_menu {
  std::vector<const fault_kind*> kinds;
  /// Rising.
  std::vector<duration> lengths;
  /// If there are any, the faults go at these points only.
  std::vector<const point*> points = {};

  [[nodiscard]] bool allows(const point& place) const {
    return points.empty() || std::ranges::any_of(points, [&place](const point* each) { return *each == place; });
  }
};

/// Two significant digits, so that stories and replay files have round numbers.
duration rounded_up(duration length);

/// One length below all timers, one just above each, and the longest allowed.
std::vector<duration> coarse_ladder(const experiment& tried);

/// The coarse ladder, and lengths just below and between the timers.
std::vector<duration> fine_ladder(const experiment& tried);

/// The lengths of races, rising. The races of one plan last no longer in all than the last of these, which is shorter
/// than any timer.
std::vector<duration> race_ladder(const experiment& tried);

/// How many times the run has passed this site's point with its message, this time included.
std::uint32_t occurrence(const outcome& ran, std::size_t site);

/// The site at which the plan's last fault struck, unless that one is scripted.
std::optional<std::size_t> site_of_last_fault(const plan& planned, const outcome& ran);

/// Every fault of one kind that can strike at a site of a run, with no length yet.
void add_faults_at(const outline& system, const outcome& ran, std::size_t site, const fault_kind& kind,
                   std::vector<fault>& out);

enum class pruning : std::uint8_t { on, off };

/// Every fault of a menu that can strike at a site, unless the site is too deep. With pruning, it leaves out each one
/// that provably leads to the same state as another of the list.
std::vector<fault> every_fault_at(const outline& system, const outcome& ran, std::size_t site, const fault_menu& menu,
                                  pruning mode);

/// The same with pruning, for each site from `first_site` on.
std::vector<fault> faults_from(const outline& system, const outcome& ran, std::size_t first_site,
                               const fault_menu& menu);

}  // namespace outboxlab::sim
