#pragma once

#include "bench/load/capacity.hpp"
#include "bench/load/meter.hpp"
#include "scenarios/file/scenario.hpp"

namespace outboxlab::bench {

inline constexpr double most_messages = 200e6;
/// A request's id must fit in `sim::request_id_bits`.
inline constexpr double most_requests_of_a_system = 1e6;

/// One scenario under its own load and scripted faults. Every figure is modelled.
struct load_result {
  readings read;
  /// Distinct messages that the broker stored while load was offered. In a system, the requests that were finished.
  double throughput_per_s = 0;
  /// The rate, less what rolls back.
  double needed_per_s = 0;
  std::uint64_t lock_waits = 0;
  /// The fraction of its time that the services' databases worked, while load was offered.
  double database_busy = 0;
  /// For the servers, at the rate that would keep them always busy.
  std::vector<stage_capacity> server_capacities;
  std::vector<std::string> warnings;
  bool complete = true;
};

/// None for a family that has no load model.
std::optional<model::outbox::topology> outbox_of(const scenarios::scenario& subject);

/// Throws `input_error` if the scenario cannot be run under load.
void require_loadable(const scenarios::scenario& subject);

/// `go_on` is called now and then; false stops the run.
load_result run_load(const scenarios::scenario& subject, const std::function<bool()>& go_on = {});

}  // namespace outboxlab::bench
