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

  /// The monotonic time, which clock skew does not move.
  [[nodiscard]] virtual instant now() const = 0;

  virtual awaitable<void> sleep(duration length) = 0;

  /// Sleeps between two turns of a loop. The caller promises that each turn repeats the previous turn until something
  /// else changes. The simulator can therefore skip such turns, and can see when a run is over.
  virtual awaitable<void> idle(cycle& loop, duration length) = 0;

  /// Reports a change in memory that can make the next turn of some loop differ from the previous turn.
  virtual void changed() = 0;

  /// Reports that the current turn of a loop would have a different result from `time` on.
  virtual void changes_at(instant time) = 0;

  /// Passes a point where a fault may be injected. No fault is injected if `about` is `message_id::none`.
  virtual awaitable<void> pass(const point& place, message_id about) = 0;

  /// Adds an event to the history. The host fills in its node and time.
  virtual void record(event what) = 0;

  /// Starts a task, which dies with the node.
  virtual void spawn(awaitable<void> work) = 0;
};

}  // namespace outboxlab::sim
