#pragma once

#include "sim/faults/injector.hpp"
#include "sim/kernel/scheduler.hpp"
#include "sim/run/model.hpp"

namespace outboxlab::sim {

/// How a run is driven: in virtual time or in real time, and for how long.
struct driver {
  /// Runs a short stretch of the run. Returns true if nothing more can happen.
  std::function<bool()> advance;
  /// Called after each stretch. Returning false stops the run.
  std::function<bool()> go_on = {};
  /// Returns the time of the last progress. It is needed only if the run keeps no history.
  std::function<instant()> last_progress = {};
  /// The run is stuck after this many stretches in a row without progress. One stretch is not always enough: it may end
  /// just after a long skip of quiet time, before the next work is done.
  int stretches_until_stuck = 2;
};

/// One run of a model under a list of faults. The simulator, `bench` and `live` all go through it.
class execution {
 public:
  /// Deploys the model, and starts its nodes. The model and the faults must outlive this object.
  execution(const model& subject, std::span<const fault> faults, scheduler_options options = {});
  execution(const execution&) = delete;
  execution& operator=(const execution&) = delete;
  /// Destroys the coroutines first, even if an actor has thrown, because they refer to the deployment.
  ~execution() { scheduler_.halt(); }

  /// Schedules each request to be offered at its time. The requests must outlive this object.
  void submit(std::span<const request> requests);
  /// Offers one request now.
  void offer(const request& work);

  /// Runs until nothing more can happen, or until there is no progress for the model's `progress_timeout`. Returns
  /// false if the driver stopped the run before that. Throws `misuse`.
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
