#pragma once

#include "servers/process/child.hpp"

namespace outboxlab::drill {

using servers::capped_output;
using servers::child;
using servers::process_entry;

/// The inode of the program's end of a connection; nullopt if no process has it open any more.
using client_socket = std::optional<std::uint64_t>;

/// A program's processes, from one start of the program until it ends. Faults use this class to signal them.
///
/// Most functions take the connection of the call at which a fault is injected. It identifies the calling process. The
/// *main process* is the caller or its topmost ancestor in the program, ignoring shells that only start programs.
class program_life : public child {
 public:
  using child::child;

  /// Sends SIGSTOP to every process. Does nothing and returns false if the connection belongs to another program.
  [[nodiscard]] bool pause(client_socket active) const;
  void resume() const;

  /// Sends SIGTERM only to the main process, as Docker and Kubernetes do. Returns false if there is no main process.
  bool terminate(client_socket active);
  [[nodiscard]] bool has_obeyed_sigterm() const;

  /// The processes that hold the connection, except the main process. If the main process holds the connection too, the
  /// children may only have inherited it. They are then returned only if `counts_inherited` is set.
  [[nodiscard]] std::vector<pid_t> children_holding(client_socket active, bool counts_inherited) const;
  /// Kills the processes from `children_holding`, and waits until they have ended. Returns false if there are none.
  [[nodiscard]] bool kill_children_holding(client_socket active, bool counts_inherited) const;

  /// Whether other work on the machine has slowed the processes down by more than half a second, and to less than a
  /// quarter of their speed. The drill's own parallel runs rarely do that.
  [[nodiscard]] bool is_starved() const;

 private:
  struct roles {
    std::vector<pid_t> holders;
    /// The main process; 0 if nothing is running, or if only processes outside the program hold the connection.
    pid_t main = 0;
  };

  [[nodiscard]] roles roles_at(client_socket socket) const;

  pid_t terminated_ = 0;
};

}  // namespace outboxlab::drill
