#pragma once

#include <optional>

#include "sim/core/awaitable.hpp"

namespace outboxlab::sim {

/// Wakes one waiting task of the same node. Keep a signal in an actor, not in the frame of the waiting coroutine. The
/// signal owns that frame, so the frame would own itself and outlive a crash.
class signal {
 public:
  awaitable<void> wait();

  /// Wakes the waiting task. Does nothing if no task waits.
  void notify();

  /// Destroys the waiting task without resuming it.
  void forget() { waiter_.reset(); }

 private:
  std::optional<continuation<>> waiter_;
};

}  // namespace outboxlab::sim
