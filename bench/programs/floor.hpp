#pragma once

#include <benchmark/benchmark.h>

#include <chrono>
#include <functional>

namespace outboxlab::bench {

inline constexpr int sleepers = 8;
inline constexpr std::uint64_t longest_sleep_ns = 1'000'000;

/// Runs the "floor", the least work that any simulator does per event: eight self-scheduling callbacks on a bare heap.
void run_floor(std::uint64_t events);

/// Measures the time of `work`, which does `units` units of work. Calls of `work` and `run_floor` alternate, so that
/// both see the same noise. Reports the time for one unit, in nanoseconds and in floor events.
void measure(benchmark::State& state, double units, const std::function<void()>& work);

double seconds_for(const std::function<void()>& work);

}  // namespace outboxlab::bench
