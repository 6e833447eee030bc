#pragma once

#include <optional>

#include "sim/core/awaitable.hpp"

namespace outboxlab::sim {

/// Wakes one waiting task of the same node. Keep it in an actor, not in the frame of the coroutine that waits on it:
/// that frame would own itself, and outlive a crash.
class signal {
 public:
  awaitable<void> wait();

  /// Does nothing when nobody waits.
  void notify();

  /// Unwinds the waiting task.
  void forget() { waiter_.reset(); }

 private:
  std::optional<continuation<>> waiter_;
};

}  // namespace outboxlab::sim
