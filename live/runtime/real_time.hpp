#pragma once

#include "live/runtime/sequencer.hpp"
#include "sim/kernel/scheduler.hpp"

namespace outboxlab::live {

/// Drives a scheduler by the wall clock. Nodes, faults and timeouts are still the simulator's. Only the work at the
/// servers is real. That work runs here, as coroutines on an io_context.
class real_time {
 public:
  /// The scheduler must use `idling::plain_sleep`, because real servers do not declare their changes.
  explicit real_time(sim::scheduler& tasks, std::vector<sequenced_call> calls = {});

  [[nodiscard]] asio::io_context& io() { return io_; }
  [[nodiscard]] sequencer& call_order() { return sequencer_; }
  [[nodiscard]] instant now() const { return scheduler_.now(); }

  /// Runs tasks and I/O for this long. The clock starts at the first call. Rethrows any exception from a coroutine.
  void run_for(duration length);

  void launch(awaitable<void> work);
  awaitable<void> sleep_until(instant time);
  void schedule(instant time, std::function<void()> work);

 private:
  sim::scheduler& scheduler_;
  std::chrono::steady_clock::time_point origin_;
  /// Declared before the sequencer, whose timer must be destroyed first.
  asio::io_context io_{1};
  sequencer sequencer_;
};

}  // namespace outboxlab::live
