#pragma once

#include "bench/load/capacity.hpp"
#include "bench/load/meter.hpp"
#include "scenarios/file/scenario.hpp"

namespace outboxlab::bench {

inline constexpr double most_messages = 200e6;
/// A request's id must fit in `sim::request_id_bits`.
inline constexpr double most_requests_of_a_system = 1e6;

/// The result of running one scenario under its own load and scripted faults. Every figure is modelled.
struct load_result {
  readings read;
  /// The distinct messages per second that the broker stored under load. In a system: finished requests per second.
  double throughput_per_s = 0;
  /// The throughput needed to keep up: the workload's rate, minus the share that rolls back.
  double needed_per_s = 0;
  std::uint64_t lock_waits = 0;
  /// The fraction of the load period for which each service's database was busy, summed over the services.
  double database_busy = 0;
  /// The capacity of each server: the rate that would keep it busy all the time.
  std::vector<stage_capacity> server_capacities;
  std::vector<std::string> warnings;
  bool complete = true;
};

/// The scenario's topology, or nothing if its family is not the outbox. Only the outbox family has a load model.
std::optional<model::outbox::topology> outbox_of(const scenarios::scenario& subject);

/// Throws `input_error` if the scenario cannot be run under load.
void require_loadable(const scenarios::scenario& subject);

/// Runs the scenario under load. It calls `go_on` from time to time, and stops if that returns false.
load_result run_load(const scenarios::scenario& subject, const std::function<bool()>& go_on = {});

}  // namespace outboxlab::bench
