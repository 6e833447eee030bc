#include "scenarios/analysis/budget.hpp"

namespace outboxlab::scenarios {

std::uint64_t budgeted_hops(const scenario& subject, std::optional<std::uint64_t> runs) {
  // The time grows with the square of the hops. With this limit, the default takes a few minutes at most.
  constexpr std::uint64_t most_hops = 4;
  const model::sagas::system& whole = *subject.system;
  std::set<std::pair<std::size_t, std::size_t>> hops;
  for (const model::sagas::emission& sent : whole.emissions) {
    for (const model::sagas::subscription& each : whole.subscriptions) {
      if (each.topic == whole.topic_of(sent)) {
        hops.emplace(sent.sender, each.reader);
      }
    }
  }
  return runs ? 1 : std::clamp<std::uint64_t>(hops.size(), 1, most_hops);
}

sim::search_budget budget_for(const scenario& subject, std::optional<std::uint64_t> runs) {
  if (runs) {
    return {*runs};
  }
  // Each hop can have every bug of a single hop. Each further hop counts twice, as it also adds pairs of faults that
  // fall on two hops. And every run must simulate all the hops.
  const std::uint64_t hops = budgeted_hops(subject, runs);
  sim::search_budget budget = budget_of_a_hop;
  budget.most_runs *= 2 * hops - 1;
  budget.tasks *= (2 * hops - 1) * hops;
  return budget;
}

sim::search_budget budget_for_remedy(const scenario& fixed, std::optional<std::uint64_t> runs) {
  sim::search_budget budget = budget_for(fixed, runs);
  if (budgeted_hops(fixed, runs) == 1) {
    budget.least_runs *= 2;
    budget.most_runs *= 2;
    budget.tasks *= 2;
  }
  return budget;
}

}  // namespace outboxlab::scenarios
