#pragma once

#include "sim/faults/injector.hpp"
#include "sim/kernel/scheduler.hpp"
#include "sim/run/model.hpp"

namespace outboxlab::sim {

/// How a run is driven: in virtual time or in real time, and for how long.
struct driver {
  /// Runs a short stretch. True once nothing more can happen.
  std::function<bool()> advance;
  /// Asked after each stretch. False stops the run.
  std::function<bool()> go_on = {};
  /// For a run that keeps no history to read it from.
  std::function<instant()> last_progress = {};
  /// After how many stretches in a row without progress the run is stuck. A short stretch may end just after a long
  /// skip, before the work that follows it, so one is not always enough.
  int stretches_until_stuck = 2;
};

/// One run of a model under a list of faults. The simulator, `bench` and `live` all go through it.
class execution {
 public:
  /// Deploys the model, and starts its nodes. The model and the faults must outlive this.
  execution(const model& subject, std::span<const fault> faults, scheduler_options options = {});
  execution(const execution&) = delete;
  execution& operator=(const execution&) = delete;
  /// Coroutines refer to the deployment, so they go first, also when an actor has thrown.
  ~execution() { scheduler_.halt(); }

  /// Has the requests offered, each at its time. They must outlive this.
  void submit(std::span<const request> requests);
  /// Offers one request now.
  void offer(const request& work);

  /// Until nothing more can happen, or nothing has made progress for the model's timeout. False if the driver stopped
  /// it before that. Throws `misuse`.
  bool run(const driver& pace);

  /// Closes the history and judges it.
  outcome conclude(bool ended, run_detail wanted);

  [[nodiscard]] sim::scheduler& scheduler() { return scheduler_; }
  [[nodiscard]] const sim::deployment& deployment() const { return *deployment_; }
  [[nodiscard]] const std::vector<site>& sites() const { return injector_.sites(); }

 private:
  const model& model_;
  sim::scheduler scheduler_;
  injector injector_;
  std::unique_ptr<sim::deployment> deployment_;
};

}  // namespace outboxlab::sim
