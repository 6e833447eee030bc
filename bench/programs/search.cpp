// Benchmarks the search: the cost of one checked run, the speed-up from two jobs, and shrinking.

#include "bench/programs/floor.hpp"
#include "scenarios/analysis/check.hpp"

namespace outboxlab::bench {
namespace {

constexpr std::uint64_t runs_per_turn = 3000;

void search_with(const scenarios::scenario& subject, unsigned jobs, std::uint64_t runs) {
  benchmark::DoNotOptimize(
      search(subject.experiment, *guided_plans(subject.experiment, {.budget = {runs}}), {.jobs = jobs}));
}

void checked_run(benchmark::State& state, const char* name, std::vector<std::string> overrides) {
  const scenarios::scenario subject = load(scenarios::find_source(name, std::move(overrides)));
  measure(state, runs_per_turn, [&subject] { search_with(subject, 1, runs_per_turn); });
}

/// The cost of a system's run per service, relative to a run of `textbook`, which is the size of one service.
void cost_per_service(benchmark::State& state, const char* name) {
  const scenarios::scenario single = load(scenarios::find_source("textbook"));
  const scenarios::scenario whole = load(scenarios::find_source(name));
  std::vector<double> ratios;
  for ([[maybe_unused]] auto iteration : state) {
    const double baseline = seconds_for([&single] { search_with(single, 1, runs_per_turn); });
    ratios.push_back(seconds_for([&whole] { search_with(whole, 1, runs_per_turn); }) / baseline);
  }
  std::ranges::sort(ratios);
  state.counters["textbooks_per_service"] =
      ratios[ratios.size() / 2] / static_cast<double>(whole.system->services.size());
}

/// Measures the time of the default `check` on two jobs, including its searches beyond the scenario's bounds.
void whole_check(benchmark::State& state, const char* name) {
  const scenarios::scenario subject = load(scenarios::find_source(name));
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(check(subject, {.beyond = true, .search = {.jobs = 2}}));
  }
}

/// The cost of all that `check textbook --runs 30000 --jobs 1` does, for each of those runs.
void check_for_each_run(benchmark::State& state) {
  static constexpr std::uint64_t runs = 30'000;
  const scenarios::scenario subject = load(scenarios::find_source("textbook"));
  measure(state, runs, [&subject] {
    benchmark::DoNotOptimize(check(subject, {.runs = runs, .beyond = true, .search = {.jobs = 1}}));
  });
}

/// The time of `check textbook --exhaustive 2 --set workload.messages=2` on two jobs.
void every_pair_of_faults(benchmark::State& state) {
  const scenarios::scenario subject = load(scenarios::find_source("textbook", {"workload.messages=2"}));
  measure(state, 1, [&subject] {
    benchmark::DoNotOptimize(check(subject, {.exhaustive = 2, .beyond = true, .search = {.jobs = 2}}));
  });
}

void two_jobs(benchmark::State& state) {
  const scenarios::scenario subject = load(scenarios::find_source("textbook"));
  std::vector<double> speedups;
  for ([[maybe_unused]] auto iteration : state) {
    const double alone = seconds_for([&subject] { search_with(subject, 1, scenarios::default_runs); });
    speedups.push_back(alone / seconds_for([&subject] { search_with(subject, 2, scenarios::default_runs); }));
  }
  std::ranges::sort(speedups);
  state.counters["speedup"] = speedups[speedups.size() / 2];
}

void shrinking(benchmark::State& state) {
  const scenarios::scenario subject = load(scenarios::find_source("leased-relays"));
  const auto claim = static_cast<std::size_t>(
      std::ranges::find(subject.family->claims, "key-order", &sim::claim::name) - subject.family->claims.begin());
  const auto fails = [&](const sim::plan& tried) {
    return run(*subject.model, tried).claims[claim].outcome == sim::verdict::violated;
  };
  std::vector<sim::plan> large;
  for (std::uint64_t seed = 0; large.size() < 10; ++seed) {
    if (sim::plan drawn = draw_plan(subject.experiment, seed);
        drawn.requests.size() >= 10 && drawn.faults.size() == 3 && fails(drawn)) {
      large.push_back(std::move(drawn));
    }
  }
  measure(state, static_cast<double>(large.size()), [&] {
    std::ranges::for_each(
        large, [&](const sim::plan& each) { benchmark::DoNotOptimize(shrink(subject.experiment, each, fails)); });
  });
}

void repeated(benchmark::internal::Benchmark* declared) {
  declared->UseManualTime()->Iterations(7)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(checked_run, textbook, "textbook", {})->Apply(repeated);
BENCHMARK_CAPTURE(checked_run, week_long_faults, "textbook",
                  {"relay.poll=100ms", "cleanup.inbox_retention=7d", "faults.longest=8d"})
    ->Apply(repeated);
BENCHMARK_CAPTURE(cost_per_service, shop, "shop")->Iterations(7)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(cost_per_service, chain, "chain-dual-write-fixed")->Iterations(7)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(cost_per_service, saga, "saga-overtaken-fixed")->Iterations(7)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(whole_check, textbook, "textbook")->UseRealTime()->Iterations(3)->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(whole_check, shop, "shop")->UseRealTime()->Iterations(3)->Unit(benchmark::kSecond);
BENCHMARK(check_for_each_run)->Apply(repeated);
BENCHMARK(every_pair_of_faults)
    ->Name("long/every_pair_of_faults")
    ->UseManualTime()
    ->Iterations(1)
    ->Unit(benchmark::kSecond);
BENCHMARK(two_jobs)->Iterations(7)->Unit(benchmark::kMillisecond);
BENCHMARK(shrinking)->Apply(repeated);

}  // namespace
}  // namespace outboxlab::bench
