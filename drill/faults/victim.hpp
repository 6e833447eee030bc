#pragma once

#include "sim/core/history.hpp"

namespace outboxlab::drill {

/// The copy of a program that has made a call. Faults act on the program through this interface. A function that
/// returns a bool returns false if it found nothing to act on.
class victim {
 public:
  virtual ~victim() = default;

  /// Kills all processes of the program.
  virtual bool kill() = 0;
  /// Kills only the child processes that hold the call's connection.
  virtual bool kill_children() = 0;
  /// Sends SIGTERM to the program's main process.
  virtual bool terminate() = 0;
  virtual bool pause(sim::duration length) = 0;
  /// Keeps every copy of the program from reaching the call's server.
  virtual void cut_off(sim::duration length) = 0;
  /// Kills the call's server, and starts it again on its own data.
  virtual bool restart_server() = 0;
  /// Makes the broker deliver another copy of a message that the program has received.
  virtual bool deliver_again(sim::message_id message) = 0;

  /// Whether some process still holds the call's connection.
  [[nodiscard]] virtual bool is_connected() const = 0;
  /// Adds an event of this program to the run's history.
  virtual void record(sim::event what) = 0;
};

}  // namespace outboxlab::drill
