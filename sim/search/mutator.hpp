#pragma once

#include "sim/search/fault_space.hpp"

namespace outboxlab::sim {

/// Makes plans that differ from a given plan in one way. The given plan's run guides where the change goes.
class mutator {
 public:
  /// The experiment must outlive this object. If a plan has none of the `extra` faults, its first change adds one.
  mutator(const experiment& tried, std::optional<fault_menu> extra);

  /// Returns `parent` with one random change, or unchanged if nothing can be varied.
  [[nodiscard]] plan vary(const plan& parent, const outcome& ran, random& rng) const;

  /// How many of the plan's faults count towards the experiment's bound.
  [[nodiscard]] std::size_t depth_of(const plan& planned) const;

 private:
  [[nodiscard]] bool is_extra(const fault& what) const;

  // Each of these functions makes one kind of change, and returns false if it cannot.
  bool change_somehow(plan& planned, const outcome& ran, random& rng) const;
  bool add_fault(plan& planned, const outcome& ran, const fault_menu& menu, random& rng) const;
  bool add_fault_under_traffic(plan& planned, const outcome& ran, random& rng) const;
  bool repeat_fault(plan& planned, const outcome& ran, random& rng) const;
  bool add_race(plan& planned, const outcome& ran, random& rng) const;
  bool change_length(plan& planned, random& rng) const;
  bool add_request(plan& planned, instant at, key_id likely_key, random& rng) const;
  bool add_request_near_event(plan& planned, const outcome& ran, random& rng) const;
  bool move_request(plan& planned, const outcome& ran, random& rng) const;

  [[nodiscard]] instant draw_moment(const outcome& ran, random& rng) const;

  const experiment& tried_;
  fault_menu faults_;
  std::optional<fault_menu> extra_;
  std::vector<duration> race_lengths_;
};

}  // namespace outboxlab::sim
