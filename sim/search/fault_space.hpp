#pragma once

#include "sim/search/experiment.hpp"

namespace outboxlab::sim {

/// A search adds faults only this far into a retry loop, counted in passes of one point with one message.
inline constexpr std::uint32_t deepest_occurrence = 4;

/// Whether a site is deeper in a retry loop than `deepest_occurrence`. Only passes between the same two nodes count, so
/// that one call to each of many participants is not mistaken for retries.
bool too_deep(const outcome& ran, std::size_t site);

/// Faults to choose from: each kind, with each length if it takes one.
struct fault_menu {
  std::vector<const fault_kind*> kinds;
  /// The lengths to try, shortest first.
  std::vector<duration> lengths;
  /// If not empty, faults go only at these points.
  std::vector<const point*> points = {};

  [[nodiscard]] bool allows(const point& place) const {
    return points.empty() || std::ranges::any_of(points, [&place](const point* each) { return *each == place; });
  }
};

/// Rounds a length up to two significant digits, so that stories and replay files have round numbers.
duration rounded_up(duration length);

/// The fault lengths to try: one below all timers, one just above each timer, and the longest allowed.
std::vector<duration> coarse_ladder(const experiment& tried);

/// The lengths of the coarse ladder, plus lengths just below and between the timers.
std::vector<duration> fine_ladder(const experiment& tried);

/// The race lengths to try, shortest first. The last length is shorter than any timer. It is also the limit on the
/// total length of the races in one plan.
std::vector<duration> race_ladder(const experiment& tried);

/// How many times the run has passed this site's point with its message, this time included.
std::uint32_t occurrence(const outcome& ran, std::size_t site);

/// The site at which the plan's last fault was injected. Empty if that fault is scripted.
std::optional<std::size_t> site_of_last_fault(const plan& planned, const outcome& ran);

/// The first site at which a further fault may go. It is the number of sites if none is left.
std::size_t first_site_after_faults(const plan& planned, const outcome& ran);

/// Appends to `out` every fault of one kind that can be injected at a site of a run. Their lengths are not set.
void add_faults_at(const outline& system, const outcome& ran, std::size_t site, const fault_kind& kind,
                   std::vector<fault>& out);

enum class pruning : std::uint8_t { on, off };

/// Every fault of a menu that can be injected at a site; none if the site is too deep. Pruning leaves out each fault
/// that provably leads to the same state as another in the list.
std::vector<fault> every_fault_at(const outline& system, const outcome& ran, std::size_t site, const fault_menu& menu,
                                  pruning mode);

/// The faults of `every_fault_at`, with pruning, for all sites from `first_site` on.
std::vector<fault> faults_from(const outline& system, const outcome& ran, std::size_t first_site,
                               const fault_menu& menu);

}  // namespace outboxlab::sim
