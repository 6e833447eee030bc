#pragma once

#include "scenarios/file/scenario.hpp"
#include "sim/search/guided_plans.hpp"

// How long a guided search of a design goes on.
namespace outboxlab::scenarios {

inline constexpr std::uint64_t default_runs = 10'000;

/// The budget of a single hop without --runs: `default_runs`, or more if runs are cheap. It takes a few seconds.
inline constexpr sim::search_budget budget_of_a_hop{default_runs, 25'000, 7'500'000, 150'000};

/// How many hops the budget of a design pays for. A hop is a service that sends to a service. With `runs` given, the
/// budget does not grow with the design, and this returns 1.
std::uint64_t budgeted_hops(const scenario& subject, std::optional<std::uint64_t> runs);

/// Exactly `runs` runs if given, and otherwise the default for this design.
sim::search_budget budget_for(const scenario& subject, std::optional<std::uint64_t> runs);

/// A budget for testing a remedy, which may only make a bug rarer. It is at least twice that of a single hop, and at
/// least that of the design.
sim::search_budget budget_for_remedy(const scenario& fixed, std::optional<std::uint64_t> runs);

}  // namespace outboxlab::scenarios
