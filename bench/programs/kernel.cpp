// Benchmarks the simulator's kernel alone: the cost of an event, a call and a crash.

#include <cstdio>

#include "bench/programs/floor.hpp"
#include "sim/core/random.hpp"
#include "sim/kernel/scheduler.hpp"
#include "sim/net/channel.hpp"

namespace outboxlab::bench {
namespace {

using namespace std::chrono_literals;
using sim::awaitable;

constexpr std::uint64_t events_per_turn = 1'000'000;

void floor_event(benchmark::State& state) {
  measure(state, events_per_turn, [] { run_floor(events_per_turn); });
}

awaitable<void> sleep_for_ever(sim::host& host, sim::random& rng) {
  for (;;) {
    const sim::duration length{rng.below(longest_sleep_ns)};
    co_await host.sleep(length);
  }
}

void kernel_event(benchmark::State& state) {
  sim::random rng(1);
  sim::scheduler scheduler(sleepers);
  scheduler.start_nodes();
  for (int index = 0; index < sleepers; ++index) {
    sim::node& host = scheduler.at(sim::to_id<sim::node_id>(index));
    host.spawn(sleep_for_ever(host, rng));
  }
  measure(state, events_per_turn, [&scheduler] { scheduler.advance(events_per_turn); });
}

/// The cost of an event in SimPy, for comparison. The script times itself, so Python's start-up is not counted.
void simpy_event(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    const std::unique_ptr<FILE, int (*)(FILE*)> script(::popen("'" OUTBOXLAB_SIMPY_SCRIPT "'", "r"), ::pclose);
    double nanoseconds = 0;
    if (!script || std::fscanf(script.get(), "%lf", &nanoseconds) != 1) {
      state.SkipWithError("needs python3-simpy3");
      break;
    }
    state.SetIterationTime(nanoseconds / 1e9);
    state.counters["ns_each"] = nanoseconds;
    state.counters["floor_events_each"] =
        nanoseconds / (1e9 * seconds_for([] { run_floor(events_per_turn); }) / events_per_turn);
  }
}

const sim::operation echo("echo", "echo", sim::operation::transport::datagram);

awaitable<void> call_for_ever(sim::channel& wire) {
  const auto answer = [](const sim::reply<sim::done>& to) {
    to.client().changed();
    to.send(sim::done{});
  };
  for (;;) {
    co_await wire.ask<sim::done>(echo, sim::message_id::none, 0s, answer);
  }
}

void call_and_reply(benchmark::State& state) {
  sim::scheduler scheduler(2);
  sim::node& client = scheduler.at(sim::node_id{0});
  sim::channel wire({client, scheduler.at(sim::node_id{1}), 100us, 2s});
  scheduler.start_nodes();
  client.spawn(call_for_ever(wire));
  measure(state, events_per_turn / 2.0, [&scheduler] { scheduler.advance(events_per_turn); });
  scheduler.halt();
}

void crash_and_restart(benchmark::State& state) {
  constexpr int crashes = 20'000;
  measure(state, crashes, [] {
    sim::random rng(1);
    sim::scheduler scheduler(1);
    sim::node& host = scheduler.at(sim::node_id{0});
    host.on_start([&] { host.spawn(sleep_for_ever(host, rng)); });
    scheduler.start_nodes();
    for (int count = 0; count < crashes; ++count) {
      scheduler.advance(2);
      host.crash(1ns);
    }
  });
}

BENCHMARK(floor_event)->UseManualTime()->Iterations(15)->Unit(benchmark::kMillisecond);
BENCHMARK(kernel_event)->UseManualTime()->Iterations(15)->Unit(benchmark::kMillisecond);
BENCHMARK(simpy_event)->UseManualTime()->Iterations(1);
BENCHMARK(call_and_reply)->UseManualTime()->Iterations(15)->Unit(benchmark::kMillisecond);
BENCHMARK(crash_and_restart)->UseManualTime()->Iterations(15)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace outboxlab::bench
