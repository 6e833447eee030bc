#pragma once

#include "model/settings/vocabulary.hpp"

namespace outboxlab::model {

/// Transactions get their ids, in rising order, when they first write or lock.
enum class transaction_id : std::uint32_t { none = 0 };

/// The port to one database connection, for one task at a time.
///
/// Outside a transaction each statement commits by itself. When a call fails, the connection is abandoned, and the next
/// call gets a new connection. The database rolls back the open transaction, but a COMMIT in flight may still succeed.
class connection {
 public:
  virtual ~connection() = default;

  /// Starts a transaction. BEGIN is sent with the next statement.
  virtual void begin() = 0;
  virtual awaitable<result<done>> commit(message_id about) = 0;
  /// Rolls back the open transaction. Does nothing if there is none.
  virtual awaitable<result<done>> rollback(message_id about) = 0;
};

}  // namespace outboxlab::model
