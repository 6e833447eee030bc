#pragma once

#include "model/families/outbox/family.hpp"
#include "model/families/outbox/servers/simulated_servers.hpp"
#include "sim/run/execution.hpp"

namespace outboxlab::bench {

/// The actors and servers of a checked run, under open-loop load: requests come whatever the backlog.
class loaded_system {
 public:
  loaded_system(const model::outbox::topology& whole, std::vector<sim::fault> faults, sim::scheduler_options options);

  /// Each request comes at a random moment within its own slot of time. The rate is then exact, and yet arrivals do not
  /// keep step with any poll.
  void offer(std::uint64_t requests, sim::duration over, std::function<void(const sim::request&)> on_arrival);

  /// Until nothing more can happen, or nothing makes progress. False if `go_on` stopped it.
  bool run(std::function<sim::instant()> last_progress, std::function<bool()> go_on);

  [[nodiscard]] sim::scheduler& scheduler() { return execution_.scheduler(); }
  [[nodiscard]] model::outbox::simulated_servers& servers() { return *servers_; }

 private:
  model::design_model model_under_load(const model::outbox::topology& whole);
  void schedule_request(std::uint64_t position);

  model::outbox::simulated_servers* servers_ = nullptr;
  model::design_model model_;
  std::vector<sim::fault> faults_;
  sim::execution execution_;
  sim::random rng_{1};
  std::function<void(const sim::request&)> on_arrival_;
  std::uint64_t requests_ = 0;
  double slot_ = 0;
};

}  // namespace outboxlab::bench
