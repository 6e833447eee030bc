#pragma once

#include "model/database/engine.hpp"

namespace outboxlab::model::database {

/// One statement while it runs at the server. If the statement must wait for a lock, its body returns no value. After
/// the wait, the body runs again from the start.
struct statement {
  session& in;
  /// The node that sent the statement.
  sim::node& client;
  /// The snapshot with which the statement began. It is set only if the statement has had to wait.
  std::optional<snapshot> view = {};
  /// Set by the body: how many rows it handled, and, for a poll, the first message that it found.
  std::size_t rows = 1;
  message_id about = message_id::none;
  /// How long a race delays the statement. Set by a body that returns no value because of a race, not a lock.
  duration held_up{};
  /// Set by a body that renews a lease. A renewal writes no row in the model, but takes as long as a commit.
  bool renews = false;

  [[nodiscard]] bool sees(transaction_id writer) const { return !view || view->sees(writer); }
};

}  // namespace outboxlab::model::database
