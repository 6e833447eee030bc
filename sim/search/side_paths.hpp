#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include "sim/search/behaviour.hpp"
#include "sim/search/plan_queue.hpp"

namespace outboxlab::sim {

/// A *side path* is work that a system does only after a fault, such as a refund after a deadline. The single faults of
/// the baseline runs never reach it, so each side path gets single faults of its own.
///
/// Two sites are of one *kind* if they have the same point, the same serial number of their message, and the same role
/// of the node that is called. A side path consists of sites of a kind that has had no faults yet.
class side_paths {
 public:
  /// The experiment must outlive this object.
  explicit side_paths(const experiment& tried);

  /// Notes the sites of a baseline run, which then belong to no side path.
  void note(const outcome& ran);

  /// The new kinds of site that a run passes after its last fault. Threads may call this at the same time.
  [[nodiscard]] behaviours new_sites_in(const plan& planned, const outcome& ran) const;

  /// For each kind of site in `passed` that is still new, lists the smallest plan that passes it, with one more fault
  /// at that site.
  void list_faults(const corpus& passed, plan_queue& into);

 private:
  [[nodiscard]] behaviour kind_of(const site& here) const;
  void list_faults_after(const plan& parent, plan_queue& into);

  const experiment& tried_;
  std::vector<name_id> roles_;
  boost::unordered_flat_set<behaviour> known_;
  /// Only a system whose requests lead to further messages has side paths. In a single hop, a fault leads to repeats.
  bool can_exist_ = false;
};

}  // namespace outboxlab::sim
