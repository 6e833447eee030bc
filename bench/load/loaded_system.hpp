#pragma once

#include "model/families/outbox/family.hpp"
#include "model/families/outbox/servers/simulated_servers.hpp"
#include "sim/run/execution.hpp"

namespace outboxlab::bench {

/// The same actors and servers as in `check`, under open-loop load: requests arrive regardless of the backlog.
class loaded_system {
 public:
  loaded_system(const model::outbox::topology& whole, std::vector<sim::fault> faults, sim::scheduler_options options);

  /// Schedules the requests, each at a random moment within its own time slot. The rate is then exact, but arrivals do
  /// not synchronize with any poll.
  void offer(std::uint64_t requests, sim::duration over, std::function<void(const sim::request&)> on_arrival);

  /// Runs until nothing more can happen, or nothing makes progress. Returns false if `go_on` stopped the run.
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
