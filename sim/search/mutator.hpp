#pragma once

#include "sim/search/fault_space.hpp"

namespace outboxlab::sim {

/// Makes plans that differ from a given one in one way, aimed by what that one's run did.
class mutator {
 public:
  /// The experiment must outlive this. A plan with none of the `extra` faults gets one before anything else.
  mutator(const experiment& tried, std::optional<fault_menu> extra);

  /// The plan itself, if nothing about it can be varied.
  [[nodiscard]] plan vary(const plan& parent, const outcome& ran, random& rng) const;

  /// How many of the plan's faults count towards the experiment's bound.
  [[nodiscard]] std::size_t depth_of(const plan& planned) const;

 private:
  [[nodiscard]] bool is_extra(const fault& what) const;

  // Each returns false if it does not apply.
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
