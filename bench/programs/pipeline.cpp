// Benchmarks load runs: the simulator's time and memory, and the modelled throughput of relays.

#include <fmt/format.h>
#include <mimalloc.h>

#include "bench/load/sizing.hpp"
#include "bench/programs/floor.hpp"
#include "reports/timeline.hpp"

namespace outboxlab::bench {
namespace {

constexpr std::int64_t rate = 1000;

/// A small deployment with spare capacity at `rate`. With `outage`, the broker is down until the load has ended.
scenarios::scenario deployment(std::int64_t messages, bool outage) {
  const std::string length = fmt::format("{}s", messages / rate);
  return scenarios::load(
      {"pipeline",
       outage ? fmt::format("[[inject]]\ntime = 0\nnode = 'broker'\ndo = 'crash'\nfor = '{}'", length) : "",
       {fmt::format("workload.rate={}", rate), "workload.duration=" + length, "workload.rollback_rate=0",
        "workload.keys=1000", "relay.batch=100", "broker.partitions=4", "consumer.count=4"}});
}

/// The heap bytes that this thread has in use, with each block at its rounded-up size.
double heap_bytes() {
  std::size_t total = 0;
  const auto add = [](const mi_heap_t* /*heap*/, const mi_heap_area_t* area, void* /*block*/, std::size_t /*size*/,
                      void* sum) {
    *static_cast<std::size_t*>(sum) += area->used * area->block_size;
    return true;
  };
  mi_heap_visit_blocks(mi_heap_get_default(), false, add, &total);
  return static_cast<double>(total);
}

void pipeline(benchmark::State& state, bool outage) {
  const scenarios::scenario subject = deployment(state.range(0), outage);
  const auto messages = static_cast<double>(state.range(0));
  measure(state, messages, [&subject] { benchmark::DoNotOptimize(run_load(subject)); });
}

/// The cost of all that the `bench` command does, for each message: the load, the capacities and the search.
void bench_command(benchmark::State& state) {
  const scenarios::scenario subject = deployment(state.range(0), false);
  measure(state, static_cast<double>(state.range(0)),
          [&subject] { benchmark::DoNotOptimize(run_sizing(subject.from, {.jobs = 1})); });
}

/// Peak heap bytes per message. With `outage`, all messages are in the backlog; without it, nearly all are finished.
void memory(benchmark::State& state, bool outage) {
  const scenarios::scenario subject = deployment(state.range(0), outage);
  for ([[maybe_unused]] auto iteration : state) {
    const double before = heap_bytes();
    double peak = before;
    run_load(subject, [&peak] {
      peak = std::max(peak, heap_bytes());
      return true;
    });
    state.counters["bytes_each"] = (peak - before) / static_cast<double>(state.range(0));
  }
}

void relay_throughput(benchmark::State& state) {
  using model::outbox::coordination_kind;
  model::outbox::design config;
  config.workload.keys = 1000;
  config.relay.coordination = static_cast<coordination_kind>(state.range(0));
  config.relay.count = static_cast<std::size_t>(state.range(1));
  config.relay.batch = static_cast<std::size_t>(state.range(2));
  for ([[maybe_unused]] auto iteration : state) {
    state.counters["modelled_per_s"] = measure_capacities(model::outbox::topology(config)).rate_of("relay").value_or(0);
  }
  const scenarios::scenario any = deployment(rate, false);
  state.SetLabel(std::string(
      find_setting(any.family->settings, "relay.coordination")->choices[sim::number(config.relay.coordination)]));
}

/// Measures the time of a load run with and without cleanup. A week's retention must cost no more than the load itself.
void with_cleanup(benchmark::State& state) {
  const auto seconds_with = [](const std::string& tables) {
    const scenarios::scenario subject =
        scenarios::load({"cleanup", "[workload]\nrate = 1000\nduration = '10s'\n" + tables});
    return seconds_for([&subject] { benchmark::DoNotOptimize(run_load(subject)); });
  };
  for ([[maybe_unused]] auto iteration : state) {
    state.counters["without_s"] = seconds_with("");
    state.counters["with_s"] = seconds_with("[cleanup]\n");
  }
}

void replay_page(benchmark::State& state) {
  const auto seconds_with = [](int requests) {
    std::string text;
    for (int index = 0; index < requests; ++index) {
      text += fmt::format("[[request]]\nat = '{}ms'\n", 10 * index);
    }
    const scenarios::scenario subject = scenarios::load({"page", text});
    return seconds_for([&subject] {
      const scenarios::replayed run = replay(subject);
      benchmark::DoNotOptimize(
          page_of(reports::timeline_of(subject, run.planned, {}), "", "", subject.names, run.summary));
    });
  };
  for ([[maybe_unused]] auto iteration : state) {
    state.counters["of_500_s"] = seconds_with(500);
    state.counters["5000_against_500"] = seconds_with(5000) / state.counters["of_500_s"];
  }
}

void two_sizes(benchmark::internal::Benchmark* declared) {
  declared->Arg(100'000)->Arg(1'000'000)->UseManualTime()->Iterations(3)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(pipeline, steady, false)->Apply(two_sizes);
BENCHMARK_CAPTURE(pipeline, backlog, true)->Apply(two_sizes);
BENCHMARK(bench_command)->Apply(two_sizes);
BENCHMARK_CAPTURE(memory, finished, false)->Arg(300'000)->Iterations(1)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(memory, backlog, true)->Arg(300'000)->Iterations(1)->Unit(benchmark::kMillisecond);
BENCHMARK(with_cleanup)->Iterations(1)->Unit(benchmark::kMillisecond);
BENCHMARK(replay_page)->Iterations(1)->Unit(benchmark::kMillisecond);
BENCHMARK(relay_throughput)
    ->ArgNames({"coordination", "relays", "batch"})
    ->ArgsProduct({benchmark::CreateDenseRange(0, 5, 1), {1, 2, 4}, {1, 10, 100}})
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace outboxlab::bench
