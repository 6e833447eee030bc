#include "bench/programs/floor.hpp"

#include <algorithm>

#include "sim/core/random.hpp"

namespace outboxlab::bench {

namespace {

struct bare_loop {
  struct timer {
    std::uint64_t time;
    std::uint64_t order;
    void (*callback)(bare_loop&);
  };
  static constexpr auto later = [](const timer& left, const timer& right) {
    return left.time != right.time ? left.time > right.time : left.order > right.order;
  };

  static void sleep(bare_loop& loop) {
    loop.heap.push_back({loop.now + loop.rng.below(longest_sleep_ns), loop.order++, sleep});
    std::push_heap(loop.heap.begin(), loop.heap.end(), later);
  }

  std::vector<timer> heap;
  sim::random rng{1};
  std::uint64_t now = 0;
  std::uint64_t order = 0;
};

}  // namespace

void run_floor(std::uint64_t events) {
  bare_loop loop;
  for (int count = 0; count < sleepers; ++count) {
    bare_loop::sleep(loop);
  }
  while (events-- > 0) {
    std::pop_heap(loop.heap.begin(), loop.heap.end(), bare_loop::later);
    const bare_loop::timer due = loop.heap.back();
    loop.heap.pop_back();
    loop.now = due.time;
    due.callback(loop);
  }
  benchmark::DoNotOptimize(loop.now);
}

double seconds_for(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void measure(benchmark::State& state, double units, const std::function<void()>& work) {
  constexpr std::uint64_t floor_events = 1'000'000;
  std::vector<double> ratios;
  std::vector<double> times;
  for ([[maybe_unused]] auto iteration : state) {
    const double floor_before = seconds_for([] { run_floor(floor_events); });
    const double taken = seconds_for(work);
    const double floor_after = seconds_for([] { run_floor(floor_events); });
    state.SetIterationTime(taken);
    times.push_back(taken / units);
    ratios.push_back(taken / units / ((floor_before + floor_after) / 2 / floor_events));
  }
  std::ranges::sort(ratios);
  std::ranges::sort(times);
  state.counters["ns_each"] = times[times.size() / 2] * 1e9;
  state.counters["floor_events_each"] = ratios[ratios.size() / 2];
}

}  // namespace outboxlab::bench
