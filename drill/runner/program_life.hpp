#pragma once

#include "servers/process/child.hpp"

namespace outboxlab::drill {

using servers::capped_output;
using servers::child;
using servers::loopback_connection;
using servers::process_entry;

/// The processes of a program from one start to its end, and the signals that faults send them.
///
/// A fault comes at a call, so each function takes the connection that the call is on: it shows which process is at
/// work. The program's *main process* is the topmost one above that, not counting shells that only start it.
class program_life : public child {
 public:
  using child::child;

  /// Stops every process. False, and nothing is stopped, if a process that is not the program's holds the connection.
  [[nodiscard]] bool pause(loopback_connection active) const;
  void resume() const;

  /// Sends SIGTERM to the main process alone, as Docker and Kubernetes do. False if there is none.
  bool terminate(loopback_connection active);
  [[nodiscard]] bool has_obeyed_sigterm() const;

  /// The processes other than the main one that hold the connection. A forked child also holds those that it has
  /// inherited; `counts_inherited` says whether it should be taken to use one that the main process still holds.
  [[nodiscard]] std::vector<pid_t> children_holding(loopback_connection active, bool counts_inherited) const;
  /// Kills those, and waits until they have gone. False if there are none.
  [[nodiscard]] bool kill_children_holding(loopback_connection active, bool counts_inherited) const;

 private:
  struct roles {
    std::vector<pid_t> holders;
    /// 0 if nothing runs, or if only processes that are not the program's hold the connection.
    pid_t main = 0;
  };

  [[nodiscard]] roles roles_at(loopback_connection active) const;

  pid_t terminated_ = 0;
};

}  // namespace outboxlab::drill
