#pragma once

#include <benchmark/benchmark.h>

#include <chrono>
#include <functional>

namespace outboxlab::bench {

inline constexpr int sleepers = 8;
inline constexpr std::uint64_t longest_sleep_ns = 1'000'000;

/// Eight callbacks that reschedule themselves on a bare binary heap: the least that any simulator does for an event.
void run_floor(std::uint64_t events);

/// Times `work`, which does `units` of something, alternately with the floor, so that both meet the same
/// noise. Reports the time for one unit, and that time in floor events.
void measure(benchmark::State& state, double units, const std::function<void()>& work);

double seconds_for(const std::function<void()>& work);

}  // namespace outboxlab::bench
