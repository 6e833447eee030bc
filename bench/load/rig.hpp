#pragma once

#include "model/families/outbox/deployment.hpp"
#include "model/families/outbox/family.hpp"
#include "sim/kernel/scheduler.hpp"

namespace outboxlab::bench {

/// The actors and servers of a checked run, under open-loop load: requests come whatever the backlog.
class rig {
 public:
  rig(const model::outbox::outbox_model& design, std::vector<sim::fault> faults, sim::scheduler_options options);
  rig(const rig&) = delete;
  rig& operator=(const rig&) = delete;
  ~rig() { scheduler_.halt(); }

  /// Each request comes at a random moment of its own slot, so the rate is exact but beats with no poll.
  void offer(std::uint64_t requests, sim::duration over);

  /// Until nothing more can happen, or nothing has moved for the design's patience. False if `go_on` stopped it.
  bool run(const std::function<sim::instant()>& last_progress, const std::function<bool()>& go_on);

  [[nodiscard]] sim::scheduler& scheduler() { return scheduler_; }
  [[nodiscard]] model::outbox::deployment& deployment() { return deployment_; }

 private:
  void schedule_request(std::uint64_t position);

  const model::outbox::outbox_model& design_;
  std::vector<sim::fault> faults_;
  sim::scheduler scheduler_;
  model::outbox::deployment deployment_;
  sim::random rng_{1};
  std::uint64_t requests_ = 0;
  double slot_ = 0;
};

}  // namespace outboxlab::bench
