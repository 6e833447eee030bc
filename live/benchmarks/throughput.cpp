#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "live/calibrate/calibration.hpp"
#include "live/reproduce/server_set.hpp"

namespace outboxlab::live {

namespace {

/// Compares modelled and measured throughput for one relay with batches of 100. Both come from one run of `calibrate`.
void predicted_throughput(benchmark::State& state, broker_kind kind) {
  const progress quietly = [](const std::string& /*doing*/) {};
  const server_set real({}, kind, quietly);
  for ([[maybe_unused]] auto iteration : state) {
    for (const trial& each : calibrate(real.where(), kind, 5, quietly).trials) {
      if (each.relays.count == 1 && each.relays.batch == 100) {
        const std::size_t in_flight = each.relays.publisher.in_flight;
        state.counters[fmt::format("measured_{}_in_flight", in_flight)] = each.median_per_s();
        state.counters[fmt::format("error_{}_in_flight", in_flight)] = each.error();
      }
    }
  }
}

BENCHMARK_CAPTURE(predicted_throughput, kafka, broker_kind::log)
    ->Name("live/throughput/kafka")
    ->Iterations(1)
    ->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(predicted_throughput, rabbitmq, broker_kind::queue)
    ->Name("live/throughput/rabbitmq")
    ->Iterations(1)
    ->Unit(benchmark::kSecond);

}  // namespace

}  // namespace outboxlab::live
