#pragma once

#include <compare>
#include <functional>

#include "sim/search/experiment.hpp"

namespace outboxlab::sim {

/// Orders plans by how long a story they make. Faults at steps come before those at calls: they read best, and a
/// changed design still passes the same steps.
struct plan_size {
  std::size_t parts;
  std::size_t faults;
  std::size_t faults_off_steps;
  std::size_t faults_but_crashes;

  explicit plan_size(const plan& planned);
  friend auto operator<=>(const plan_size&, const plan_size&) = default;
};

/// The plans one step simpler than this one, the largest cuts first. Repeating it always comes to an end.
std::vector<plan> smaller_plans(const experiment& tried, const plan& planned);

using plan_test = std::function<bool(const plan&)>;

/// Takes smaller plans for as long as one of them still fails. If the back end's runs do not repeat, they are slow, and
/// so `fails` is called from several threads at once.
plan shrink(const experiment& tried, plan failing, const plan_test& fails);

}  // namespace outboxlab::sim
