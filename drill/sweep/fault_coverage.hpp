#pragma once

#include "drill/sweep/plans.hpp"

namespace outboxlab::drill {

/// Which faults of a sweep have taken effect, and which should have and did not.
class fault_coverage {
 public:
  /// Takes the last try of a plan, with `run_result::misses`. The second fault of a pair often has nothing left to
  /// strike, which is a gap only if the file has scripted it.
  void add(const listed_plan& listed, const std::vector<std::string>& misses, bool is_scripted);

  /// How often to try a plan of the sweep whose fault has missed.
  [[nodiscard]] int tries_for(const listed_plan& listed) const;

  /// Each fault that could not be injected, with the reason. At a site that only some runs pass, it is enough that a
  /// fault of its kind has taken effect at any pass of that point.
  [[nodiscard]] std::vector<std::pair<sim::plan, std::string>> gaps() const;

  /// Those where a fault has taken effect, in the order of the first.
  [[nodiscard]] const std::vector<const sim::point*>& points() const { return points_; }
  [[nodiscard]] std::vector<std::string_view> kinds_at(const sim::point* place) const;

 private:
  [[nodiscard]] bool is_covered(const listed_plan& listed) const;

  std::vector<const sim::point*> points_;
  std::map<const sim::point*, std::set<std::string_view>> kinds_;
  std::vector<std::pair<listed_plan, std::string>> missed_;
};

}  // namespace outboxlab::drill
