#pragma once

#include "sim/core/awaitable.hpp"
#include "sim/core/history.hpp"
#include "sim/core/point.hpp"

namespace outboxlab::sim {

struct cycle_state;

/// Identifies one polling or retrying loop to `host::idle`.
struct cycle {
  cycle_state* state = nullptr;
};

/// What an actor needs from the machine that it runs on.
class host {
 public:
  virtual ~host() = default;

  /// Monotonic: clock skew does not move it.
  [[nodiscard]] virtual instant now() const = 0;

  virtual awaitable<void> sleep(duration length) = 0;

  /// Sleeps between two turns of a loop, and promises that each turn is like the last for as long as nothing else
  /// changes. That lets the simulator skip such turns, and see when a run is over.
  virtual awaitable<void> idle(cycle& loop, duration length) = 0;

  /// Declares a change of memory that makes some loop's next turn differ from its last.
  virtual void changed() = 0;

  /// Declares that the current turn would go differently from `time` on.
  virtual void changes_at(instant time) = 0;

  /// A place where a fault may strike. Without a message it is no fault site.
  virtual awaitable<void> pass(const point& place, message_id about) = 0;

  /// Adds to the history; the host fills in node and time.
  virtual void record(event what) = 0;

  /// Starts a task, which dies with the node.
  virtual void spawn(awaitable<void> work) = 0;
};

}  // namespace outboxlab::sim
