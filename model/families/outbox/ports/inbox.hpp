#pragma once

#include "model/broker/ports.hpp"
#include "model/database/connection.hpp"

namespace outboxlab::model::outbox {

enum class novelty : std::uint8_t { fresh, seen };

/// The port to the consumers' database, on behalf of one group.
class consumer_connection : public connection {
 public:
  /// Inserts the id under a unique key, or does nothing if it is there.
  virtual awaitable<result<novelty>> record(const message& received) = 0;
  virtual awaitable<result<novelty>> look_up(const message& received) = 0;
  /// Inserts the id without a unique key, so nothing prevents a second row.
  virtual awaitable<result<done>> record_unchecked(const message& received) = 0;
  /// Sets the key's stored version to the message's version, if the message is newer.
  virtual awaitable<result<novelty>> advance_version(const message& received) = 0;
  /// Writes the message's business effect.
  virtual awaitable<result<done>> apply(const message& received) = 0;

  /// Stores a message that this consumer will handle later, after a delay of at least `after`.
  virtual awaitable<result<done>> store(const delivery& received, duration after) = 0;
  /// Reads this consumer's stored messages that are due, oldest first. Skips the receipts listed in `except`.
  virtual awaitable<result<deliveries>> read_stored(std::vector<std::uint64_t> except, std::size_t most) = 0;
  virtual awaitable<result<done>> remove_stored(const delivery& handled) = 0;

  virtual awaitable<result<done>> record_dead_letter(const message& failed) = 0;

  /// The business requests that have taken effect.
  virtual awaitable<result<std::vector<message_id>>> list_effects() = 0;
  /// Deletes old ids from the inbox. Returns the first one deleted, if any.
  virtual awaitable<result<message_id>> purge(duration older_than) = 0;
};

}  // namespace outboxlab::model::outbox
