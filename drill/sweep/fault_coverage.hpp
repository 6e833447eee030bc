#pragma once

#include "drill/sweep/plans.hpp"

namespace outboxlab::drill {

/// Tracks which faults of a sweep have taken effect, and which could not be injected (the *gaps*).
class fault_coverage {
 public:
  /// Records the last try of a plan, given its `run_result::misses`. In a pair of faults, the run often never reaches
  /// the second fault's call. So a miss in a pair is a gap only if the drill file asks for that pair.
  void add(const listed_plan& listed, const std::vector<std::string>& misses, bool is_scripted);

  /// How many times to try a plan whose fault has not taken effect.
  [[nodiscard]] int tries_for(const listed_plan& listed) const;

  /// Each fault that could not be injected, with the reason. A fault at a site that only some runs reach is not listed
  /// if the same kind of fault has taken effect at the same point.
  [[nodiscard]] std::vector<std::pair<sim::plan, std::string>> gaps() const;

  /// The points at which a fault has taken effect, in the order in which that first happened.
  [[nodiscard]] const std::vector<const sim::point*>& points() const { return points_; }
  [[nodiscard]] std::vector<std::string_view> kinds_at(const sim::point* place) const;

 private:
  [[nodiscard]] bool is_covered(const listed_plan& listed) const;

  std::vector<const sim::point*> points_;
  std::map<const sim::point*, std::set<std::string_view>> kinds_;
  std::vector<std::pair<listed_plan, std::string>> missed_;
};

}  // namespace outboxlab::drill
