#pragma once

#include "servers/process/child.hpp"

namespace outboxlab::drill {

using servers::capped_output;
using servers::child;
using servers::loopback_connection;
using servers::process_entry;

/// The processes of a program from one start to its end, and the signals that faults send them.
///
/// A fault is injected at a call, so most functions take the call's connection, which identifies the calling process.
/// The *main process* is the topmost of that process and its ancestors, not counting shells that only start programs.
class program_life : public child {
 public:
  using child::child;

  /// Sends SIGSTOP to every process. Does nothing and returns false if only other processes hold the connection.
  [[nodiscard]] bool pause(loopback_connection active) const;
  void resume() const;

  /// Sends SIGTERM only to the main process, as Docker and Kubernetes do. Returns false if there is no main process.
  bool terminate(loopback_connection active);
  [[nodiscard]] bool has_obeyed_sigterm() const;

  /// The processes, except the main one, that hold the connection. A forked child also holds inherited connections, so
  /// if the main process holds this one too, the children are returned only if `counts_inherited` is set.
  [[nodiscard]] std::vector<pid_t> children_holding(loopback_connection active, bool counts_inherited) const;
  /// Kills the processes from `children_holding`, and waits until they have ended. Returns false if there are none.
  [[nodiscard]] bool kill_children_holding(loopback_connection active, bool counts_inherited) const;

 private:
  struct roles {
    std::vector<pid_t> holders;
    /// The main process; 0 if nothing is running, or if only processes outside the program hold the connection.
    pid_t main = 0;
  };

  [[nodiscard]] roles roles_at(loopback_connection active) const;

  pid_t terminated_ = 0;
};

}  // namespace outboxlab::drill
