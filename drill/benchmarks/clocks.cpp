// Measures drills of the examples on the virtual clock, each beside the same drill on the real clock.

#include <benchmark/benchmark.h>

#include "drill/runner/deployment.hpp"
#include "drill/sweep/plans.hpp"
#include "drill/sweep/sweep.hpp"

namespace outboxlab::drill {
namespace {

using namespace std::chrono_literals;
using real_clock = std::chrono::steady_clock;

double seconds_since(real_clock::time_point start) {
  return std::chrono::duration<double>(real_clock::now() - start).count();
}

drill_file example(const std::string& name, const std::vector<std::string>& overrides) {
  return read_drill_file(OUTBOXLAB_DRILL_EXAMPLES "/" + name + "/drill.toml", overrides);
}

struct measured_sweep {
  double seconds = 0;
  double faults = 0;
  /// The rate from the first run with a fault to the last.
  double runs_per_minute = 0;
  /// The runs that have broken a claim or were inconclusive, and the faults that could not be injected.
  double problems = 0;
};

/// Sweeps every single fault, or as many as `limit` allows. The time includes starting the servers.
measured_sweep measure_sweep(const drill_file& file, clock_choice clock, sim::duration limit) {
  const auto began = real_clock::now();
  const machine_setting machine = examine_machine(file, {}, clock);
  deployment programs(file, machine, usual_workers(file, machine), [](const std::string& /*doing*/) {});
  std::optional<std::pair<real_clock::time_point, std::uint64_t>> first;
  measured_sweep measured;
  const auto go_on = [&, last = std::uint64_t{0}](const sweep_progress& so_far) mutable {
    const std::uint64_t done = so_far.runs;
    if (so_far.singles > 0 && !first) {
      first = {real_clock::now(), done};
    } else if (first && done > std::exchange(last, done) && done > first->second) {
      measured.runs_per_minute = 60 * static_cast<double>(done - first->second) / seconds_since(first->first);
    }
    return !first || real_clock::now() - first->first < limit;
  };
  const sweep_result swept =
      sweep(file, programs, {.required = std::vector<std::optional<sim::verdict>>(file.claims.size()), .go_on = go_on});
  measured.seconds = seconds_since(began);
  measured.faults = static_cast<double>(swept.singles_run);
  measured.problems = static_cast<double>(swept.inconclusive_runs.size() + swept.coverage.gaps().size());
  std::ranges::for_each(swept.claims,
                        [&](const auto& each) { measured.problems += static_cast<double>(each.violated); });
  return measured;
}

struct sweep_benchmark {
  const char* example;
  std::vector<std::string> overrides;
  /// How long each sweep may inject faults.
  sim::duration virtual_limit;
  sim::duration real_limit;
};

void compare_sweeps(benchmark::State& state, const sweep_benchmark& given) {
  const drill_file file = example(given.example, given.overrides);
  for ([[maybe_unused]] auto iteration : state) {
    const measured_sweep fast = measure_sweep(file, clock_choice::virtual_time, given.virtual_limit);
    const measured_sweep slow = measure_sweep(file, clock_choice::real, given.real_limit);
    state.counters = {{"virtual_s", fast.seconds},
                      {"virtual_faults", fast.faults},
                      {"virtual_per_min", fast.runs_per_minute},
                      {"virtual_problems", fast.problems},
                      {"real_s", slow.seconds},
                      {"real_faults", slow.faults},
                      {"real_per_min", slow.runs_per_minute}};
  }
}

/// One run of the shop, in which the relay crashes with a row that is leased for 60 s.
void lease_run(benchmark::State& state) {
  const drill_file file = example("shop", {"observe.state=[]", "faults.longest=65s"});
  const auto seconds_on = [&file](clock_choice clock) {
    deployment programs(file, examine_machine(file, {}, clock), 1, [](const std::string& /*doing*/) {});
    sim::plan planned = baseline_plans(file).front().planned;
    programs.rehearse(planned);
    planned.faults.push_back({.kind = *std::ranges::find(fault_kinds(), "crash", &sim::fault_kind::name),
                              .at = &point_at("relay", side::client, "Produce")});
    const auto began = real_clock::now();
    if (programs.try_plan(planned, run_purpose::test).recovery < 55s) {
      throw std::runtime_error("the run has not waited for the lease");
    }
    return seconds_since(began);
  };
  for ([[maybe_unused]] auto iteration : state) {
    state.counters = {{"virtual_s", seconds_on(clock_choice::virtual_time)},
                      {"real_s", seconds_on(clock_choice::real)}};
  }
}

// A whole sweep with production timeouts takes hours on the real clock, so there only its rate is measured.
BENCHMARK(lease_run)->Name("drill/clock/lease")->Iterations(1)->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(compare_sweeps, shop, sweep_benchmark{"shop", {}, 1h, 5min})
    ->Name("drill/clock/shop")
    ->Iterations(1)
    ->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(compare_sweeps, python, sweep_benchmark{"python", {"faults.longest=2s"}, 1h, 1h})
    ->Name("drill/clock/python")
    ->Iterations(1)
    ->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(compare_sweeps, spring, sweep_benchmark{"spring-modulith", {"faults.longest=15s"}, 1min, 1min})
    ->Name("drill/clock/spring")
    ->Iterations(1)
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace outboxlab::drill
