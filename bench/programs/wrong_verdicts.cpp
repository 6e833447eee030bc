// How often the default search gives a wrong verdict on random designs.

#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bench/programs/random_designs.hpp"
#include "reports/stories.hpp"
#include "reports/text.hpp"
#include "scenarios/analysis/check.hpp"
#include "sim/run/idle_check.hpp"

namespace outboxlab::bench {
namespace {

/// Whether a run was wrongly called stuck. That is so if the run differs when no turn of a loop is skipped, or if the
/// claim holds with a progress timeout that is a hundred times as long.
bool has_false_stuck(const scenarios::scenario& subject, const sim::tally& found, std::size_t claim) {
  sim::model patient = *subject.model;
  patient.progress_timeout *= 100;
  return std::ranges::any_of(found.claims[claim].witnesses, [&](const auto& each) {
    return each.first.starts_with("stuck") &&
           (what_skipping_changes(*subject.model, each.second.planned) ||
            run(patient, each.second.planned).claims[claim].outcome == sim::verdict::holds);
  });
}

/// Random designs on which wrong verdicts are counted. Take a new seed after tuning the search to any of them.
struct sample {
  scenarios::scenario (*draw)(sim::random&);
  std::uint64_t untuned_seed;
};
constexpr sample single_hops{draw_design, 3};
constexpr sample systems{draw_system, 4};

struct misjudgement {
  /// The story of a violation that the default search missed; empty if there is none.
  std::string wrong_holds;
  bool false_stuck;
};

/// Compares the default search with a longer search from another seed. The longer search stops when it breaks a default
/// claim that held in the default search.
misjudgement compare_searches(const scenarios::scenario& subject, std::uint64_t times_as_long) {
  const sim::tally usual = run_search(subject, {}).found;
  std::vector<std::size_t> held;
  for (std::size_t claim = 0; claim < usual.claims.size(); ++claim) {
    if (usual.holds(claim) && subject.expected()[claim]) {
      held.push_back(claim);
    }
  }
  const auto still_hold = [&held](const sim::outcome& ran) {
    return std::ranges::none_of(held,
                                [&](std::size_t each) { return ran.claims[each].outcome == sim::verdict::violated; });
  };
  const scenarios::search_summary longer =
      run_search(subject, {.runs = usual.runs * times_as_long, .seed = 2, .search = {.go_on_after = still_hold}});
  misjudgement found{.false_stuck = has_false_stuck(subject, usual, 0) || has_false_stuck(subject, longer.found, 0)};
  for (const std::size_t claim : held) {
    if (longer.found.claims[claim].violated > 0) {
      found.wrong_holds +=
          fmt::format("After {} runs, not {}, {}", longer.found.runs, usual.runs,
                      reports::counterexample_text(report_on(subject, {}, longer), claim, 0, subject.names));
    }
  }
  return found;
}

/// Counts wrong verdicts. The arguments are the number of the first design, how many designs to try, and the length of
/// the longer search as a multiple of the default search.
void wrong_verdicts(benchmark::State& state, const sample& drawn) {
  const auto first = static_cast<std::uint64_t>(state.range(0));
  const auto designs = static_cast<std::uint64_t>(state.range(1));
  for ([[maybe_unused]] auto iteration : state) {
    for (std::uint64_t number = first; number < first + designs; ++number) {
      sim::random rng(drawn.untuned_seed, number);
      const scenarios::scenario subject = drawn.draw(rng);
      fmt::print(stderr, "design {}: {} {}\n", number, subject.from.name, fmt::join(subject.from.overrides, " "));
      const misjudgement found = compare_searches(subject, static_cast<std::uint64_t>(state.range(2)));
      fmt::print(stderr, "{}{}", found.wrong_holds, found.false_stuck ? "A run is wrongly called stuck.\n" : "");
      state.counters["wrong_holds"] += found.wrong_holds.empty() ? 0 : 1;
      state.counters["false_stuck"] += found.false_stuck ? 1 : 0;
    }
  }
}

void once(benchmark::internal::Benchmark* declared) {
  declared->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
}

BENCHMARK_CAPTURE(wrong_verdicts, quick, single_hops)->Name("wrong_verdicts")->Args({0, 10, 5})->Apply(once);
// These take hours on two cores, so they run only when a filter names them. With a row for each design, a filter can
// divide the work, or repeat one design.
BENCHMARK_CAPTURE(wrong_verdicts, of_single_hops, single_hops)
    ->Name("long/wrong_verdicts")
    ->ArgsProduct({benchmark::CreateDenseRange(0, 99, 1), {1}, {50}})
    ->Apply(once);
BENCHMARK_CAPTURE(wrong_verdicts, of_systems, systems)
    ->Name("long/wrong_verdicts_of_systems")
    ->ArgsProduct({benchmark::CreateDenseRange(0, 49, 1), {1}, {4}})
    ->Apply(once);

}  // namespace
}  // namespace outboxlab::bench
