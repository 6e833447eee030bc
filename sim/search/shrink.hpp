#pragma once

#include <compare>
#include <functional>

#include "sim/search/experiment.hpp"

namespace outboxlab::sim {

/// Orders plans by how long their stories are. Faults at steps rank before faults at calls: they are easier to read,
/// and a changed design still passes the same steps.
struct plan_size {
  std::size_t parts;
  std::size_t faults;
  std::size_t faults_off_steps;
  std::size_t faults_but_crashes;

  explicit plan_size(const plan& planned);
  friend auto operator<=>(const plan_size&, const plan_size&) = default;
};

/// The plans that are one step simpler than `planned`, the largest cuts first. Repeated simplifying always terminates.
std::vector<plan> smaller_plans(const experiment& tried, const plan& planned);

using plan_test = std::function<bool(const plan&)>;

/// Replaces the plan by a smaller plan that still fails, until there is none. If the back end's runs do not repeat,
/// `fails` is called from several threads at once, because such a back end is slow.
plan shrink(const experiment& tried, plan failing, const plan_test& fails);

}  // namespace outboxlab::sim
