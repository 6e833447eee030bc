#pragma once

#include <memory>

#include "model/families/outbox/design.hpp"
#include "model/families/outbox/ports/outbox.hpp"

namespace outboxlab::model::outbox {

/// Gives a relay its rows, and records what happened to them.
class source {
 public:
  virtual ~source() = default;

  /// Fetches the next batch. It is empty if there are no rows, or if the database does not answer.
  virtual awaitable<batch> next(shard_set shards) = 0;

  /// Records what happened to a batch. If that fails, it is not retried: the rows are fetched and published again.
  virtual awaitable<void> settle(const batch& fetched, settlement outcome) = 0;
};

/// Makes a source that scans for unsent rows, under locks or leases as `relay.coordination` says.
std::unique_ptr<source> make_scan_source(sim::host& host, relay_connection& database, relay_connection& spare,
                                         const relay_config& config);

/// Makes a source that reads the rows after a saved id.
std::unique_ptr<source> make_cursor_source(sim::host& host, relay_connection& database, const relay_config& config);

/// Makes a source that reads inserts from the commit log.
std::unique_ptr<source> make_log_source(sim::host& host, relay_connection& database, const relay_config& config);

/// Wraps a source so that it marks each batch as sent before the relay publishes it.
std::unique_ptr<source> settling_first(std::unique_ptr<source> inner);

/// Writes a settlement, and ends the transaction that holds the batch's locks if there is one.
awaitable<void> write_settlement(sim::host& host, relay_connection& database, settlement outcome, message_id about,
                                 bool in_transaction);

}  // namespace outboxlab::model::outbox
