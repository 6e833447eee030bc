// How well the search finds bugs: runs to a first violation, and what its listed pairs of faults add.

#include <benchmark/benchmark.h>

#include "bench/programs/random_designs.hpp"
#include "scenarios/analysis/check.hpp"

namespace outboxlab::bench {
namespace {

double runs_to_violation(const sim::experiment& tried, sim::explorer& plans, std::size_t claim) {
  const auto holds = [claim](const sim::outcome& ran) { return ran.claims[claim].outcome != sim::verdict::violated; };
  return static_cast<double>(search(tried, plans, {.go_on_after = holds}).found.runs);
}

/// Counts the runs needed to find a hard bug. The argument is 1 for the guided search, and 0 for purely random plans. A
/// seed that finds nothing in `most` runs counts as `most`, so the figures for random plans may be lower bounds.
void hard_bug(benchmark::State& state, const char* name, std::vector<std::string> overrides, std::string_view claim,
              std::uint64_t seeds, std::uint64_t most) {
  const scenarios::scenario subject = load(scenarios::find_source(name, std::move(overrides)));
  const sim::experiment& tried = subject.experiment;
  const auto& claims = subject.family->claims;
  const auto index = static_cast<std::size_t>(std::ranges::find(claims, claim, &sim::claim::name) - claims.begin());
  std::vector<double> runs;
  for ([[maybe_unused]] auto iteration : state) {
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
      const std::unique_ptr<sim::explorer> plans =
          state.range(0) == 1 ? guided_plans(tried, {.budget = {most}, .seed = seed}) : random_plans(tried, seed, most);
      runs.push_back(runs_to_violation(tried, *plans, index));
    }
  }
  std::ranges::sort(runs);
  state.counters["median_runs"] = runs[runs.size() / 2];
  state.counters["worst_runs"] = runs.back();
  state.counters["seeds_that_missed"] = static_cast<double>(std::ranges::count(runs, static_cast<double>(most)));
}

/// Runs the default search with and without its listed pairs of faults, and counts the violated default claims that
/// only one of the two finds. The argument is the number of designs. The search was not tuned on their seed.
void listed_pairs(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    for (std::uint64_t number = 0; number < static_cast<std::uint64_t>(state.range(0)); ++number) {
      sim::random rng(2, number);
      const scenarios::scenario subject = draw_design(rng);
      const auto found_by = [&tried = subject.experiment](bool lists_pairs) {
        return search(tried,
                      *guided_plans(tried, {.budget = scenarios::budget_of_a_hop, .lists_hard_pairs = lists_pairs}), {})
            .found;
      };
      const sim::tally with = found_by(true);
      const sim::tally without = found_by(false);
      for (std::size_t claim = 0; claim < with.claims.size(); ++claim) {
        const bool is_found_with = with.claims[claim].violated > 0;
        const bool is_found_without = without.claims[claim].violated > 0;
        if (subject.expected()[claim] && (is_found_with || is_found_without)) {
          state.counters[is_found_with == is_found_without ? "both"
                         : is_found_with                   ? "only_with"
                                                           : "only_without"] += 1;
        }
      }
    }
  }
}

void both_searches(benchmark::internal::Benchmark* declared) {
  declared->ArgName("guided")->Arg(1)->Arg(0)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
}

BENCHMARK_CAPTURE(hard_bug, xmin_guard, "textbook", {"relay.source=cursor", "relay.gaps=xmin-guard"}, "at-least-once",
                  20, 150'000)
    ->Apply(both_searches);
BENCHMARK_CAPTURE(hard_bug, one_skew, "textbook",
                  {"relay.count=3", "relay.coordination=row-lock", "external.guard=idempotency-key",
                   "relay.min_age=1s"},
                  "key-order", 20, 150'000)
    ->Apply(both_searches);
BENCHMARK_CAPTURE(hard_bug, split_then_crash, "textbook",
                  {"consumer.prefetch=1", "relay.batch=100", "relay.max_attempts=10"}, "key-order", 20, 150'000)
    ->Apply(both_searches);
BENCHMARK_CAPTURE(hard_bug, late_messages_in_3pc, "3pc", {"faults.kinds=delay", "faults.max=6"}, "atomic", 3, 500'000)
    ->Apply(both_searches);
BENCHMARK(listed_pairs)->Name("long/listed_pairs")->Arg(100)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

}  // namespace
}  // namespace outboxlab::bench
