#pragma once

#include <memory>

#include "model/families/outbox/design.hpp"
#include "model/families/outbox/ports/outbox.hpp"

namespace outboxlab::model::outbox {

/// Where a relay gets its rows, and how it remembers what became of them.
class source {
 public:
  virtual ~source() = default;

  /// Empty when there is nothing, or the database does not answer.
  virtual awaitable<batch> next(shard_set shards) = 0;

  /// A failure is not retried: the rows come again, and are published again.
  virtual awaitable<void> settle(const batch& fetched, settlement outcome) = 0;
};

/// Unsent rows, under locks or leases as `relay.coordination` says.
std::unique_ptr<source> make_scan_source(sim::host& host, relay_connection& database, relay_connection& spare,
                                         const relay_config& config);

/// Rows past a saved id.
std::unique_ptr<source> make_cursor_source(sim::host& host, relay_connection& database, const relay_config& config);

/// Inserts from the commit log.
std::unique_ptr<source> make_log_source(sim::host& host, relay_connection& database, const relay_config& config);

/// Settles each batch as sent before it hands it over.
std::unique_ptr<source> settling_first(std::unique_ptr<source> inner);

/// Writes a settlement, and ends the transaction that holds the batch's locks if there is one.
awaitable<void> write_settlement(sim::host& host, relay_connection& database, settlement outcome, message_id about,
                                 bool in_transaction);

}  // namespace outboxlab::model::outbox
