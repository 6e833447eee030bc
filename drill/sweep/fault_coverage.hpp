#pragma once

#include "drill/sweep/plans.hpp"

namespace outboxlab::drill {

/// Tracks which faults of a sweep have taken effect, and which could not be injected (the *gaps*).
class fault_coverage {
 public:
  /// Records the last try of a plan, given its `run_result::misses`. The call for the second fault of a pair often
  /// never comes, so a miss in a pair is a gap only if the file has scripted the pair.
  void add(const listed_plan& listed, const std::vector<std::string>& misses, bool is_scripted);

  /// How many times to try a plan whose fault has not taken effect.
  [[nodiscard]] int tries_for(const listed_plan& listed) const;

  /// Each fault that could not be injected, with the reason. At a site that only some runs pass, it is enough that a
  /// fault of its kind has taken effect at any pass of that point.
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
