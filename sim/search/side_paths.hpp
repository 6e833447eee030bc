#pragma once

#include <set>

#include "sim/search/experiment.hpp"
#include "sim/search/plan_queue.hpp"

namespace outboxlab::sim {

/// A *side path* is work that a system does only after a fault, such as a refund after a deadline. The single faults of
/// the plain runs never reach it, so each side path gets single faults of its own.
class side_paths {
 public:
  /// The experiment must outlive this object.
  explicit side_paths(const experiment& tried) : tried_(tried) {}

  /// Notes the sites of a run, which then belong to no new side path.
  void note(const outcome& ran);

  /// Only a system whose requests lead to further messages has side paths. In a single hop, a fault leads to repeats.
  [[nodiscard]] bool can_exist() const;

  /// Runs the plan, and lists it with one more fault at each later site of a kind that no noted run has passed.
  void list_faults(const plan& parent, plan_queue& into);

 private:
  /// A message's serial number, a point, and the role of the node that is called.
  using site_kind = std::tuple<std::size_t, std::string_view, std::string>;

  [[nodiscard]] site_kind kind_of(const site& here) const;

  const experiment& tried_;
  std::set<site_kind> known_;
};

}  // namespace outboxlab::sim
