#pragma once

#include "sim/search/fault_space.hpp"

namespace outboxlab::sim {

/// Adds faults to one plan, one at a time. Each chain chooses at random which kinds of fault it uses, and whether its
/// faults come close together.
class fault_chain {
 public:
  /// The first fault usually goes at or after the site `after`. The menu must outlive this object.
  fault_chain(const outline& system, const fault_menu& menu, random& rng, std::optional<std::size_t> after = {})
      : system_(system), menu_(menu), rng_(rng), close_together_(rng.chance(0.4)), last_site_(after) {
    // Some chains use few kinds, which makes two faults of one kind likely.
    const bool few_kinds = rng.chance(0.4);
    for (const fault_kind* kind : menu.kinds) {
      if (!few_kinds || rng.chance(0.3)) {
        kinds_.push_back(kind);
      }
    }
    if (kinds_.empty()) {
      kinds_ = menu.kinds;
    }
  }

  std::optional<fault> next(const outcome& ran) {
    constexpr int attempts = 64;
    std::vector<fault> choices;
    std::size_t sites = kinds_.empty() ? 0 : ran.sites.size();
    const fault_kind* kind = nullptr;
    bool steps_only = false;
    for (int attempt = 0; attempt < attempts && sites > 0; ++attempt) {
      if (attempt % 16 == 0) {
        kind = pick_kind();
        // Favour steps, because a run has far fewer steps than calls, and most bugs are at steps.
        steps_only = kind->acts_on != fault_kind::victim::traffic && rng_.chance(0.5);
      }
      const std::size_t site = pick_site(sites, attempt);
      if (const point& place = *ran.sites[site].at;
          (steps_only && place.where != point::place::step) || !menu_.allows(place)) {
        continue;
      }
      choices.clear();
      add_faults_at(system_, ran, site, *kind, choices);
      if (!choices.empty() && too_deep(ran, site)) {
        // This site is deep in a retry loop, whose many sites would crowd out the others. Choose an earlier site.
        sites = site;
      } else if (!choices.empty()) {
        last_site_ = site;
        return completed(rng_.pick(choices));
      }
    }
    return std::nullopt;
  }

 private:
  /// Draws a kind of fault. Crashes and pauses find the most bugs, so they are drawn twice as often.
  const fault_kind* pick_kind() {
    const fault_kind* first = rng_.pick(kinds_);
    const fault_kind* second = rng_.pick(kinds_);
    return second == &faults::crash || second == &faults::pause ? second : first;
  }

  std::size_t pick_site(std::size_t sites, int attempt) {
    constexpr std::size_t nearby = 12;
    if (!last_site_ || *last_site_ >= sites || attempt >= 32 || rng_.chance(0.15)) {
      return rng_.below(sites);
    }
    const std::size_t later = sites - *last_site_;
    return *last_site_ + rng_.below(close_together_ ? std::min(later, nearby) : later);
  }

  fault completed(fault chosen) {
    if (chosen.kind->has_length) {
      chosen.length = rng_.pick(menu_.lengths);
    }
    if (chosen.kind->acts_on == fault_kind::victim::node && chosen.kind != &faults::clock_skew && rng_.chance(0.1)) {
      chosen.target = to_id<node_id>(rng_.below(system_.working_nodes()));
    }
    return chosen;
  }

  const outline& system_;
  const fault_menu& menu_;
  random& rng_;
  bool close_together_;
  std::vector<const fault_kind*> kinds_;
  std::optional<std::size_t> last_site_;
};

}  // namespace outboxlab::sim
