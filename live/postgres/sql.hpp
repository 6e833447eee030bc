#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/families/outbox/ports/outbox.hpp"

/// The statements that users may copy. A test checks that docs/sql.md shows the same statements.
namespace outboxlab::live::postgres::sql {

/// The statements that create the outbox, and the tables in which relays coordinate.
std::vector<std::string> relay_tables();

std::string scan(const model::outbox::scan_query& query);
std::string mark(std::string_view state, bool check_token);
std::string put_off(bool check_token);

inline constexpr const char* renew_lease = R"(UPDATE outbox SET not_before = statement_timestamp() + :lease::interval
WHERE lease_token = :token)";

inline constexpr const char* end_lease = R"(UPDATE outbox SET not_before = '-infinity'
WHERE lease_token = :token)";

inline constexpr const char* lead =
    R"(UPDATE shards SET holder = :relay, held_until = statement_timestamp() + :lease::interval
WHERE holder = :relay OR held_until <= statement_timestamp()
RETURNING shard)";

inline constexpr const char* stay_alive =
    R"(UPDATE relays SET alive_until = statement_timestamp() + :lease::interval WHERE relay = :relay)";

inline constexpr const char* give_up_shards = R"(UPDATE shards SET held_until = '-infinity'
WHERE holder = :relay AND assignee(shard) <> :relay)";

inline constexpr const char* take_shards =
    R"(UPDATE shards SET holder = :relay, held_until = statement_timestamp() + :lease::interval
WHERE assignee(shard) = :relay AND (holder = :relay OR held_until <= statement_timestamp())
RETURNING shard)";

inline constexpr const char* lock_cursor = "LOCK TABLE relay_cursor IN EXCLUSIVE MODE";

inline constexpr const char* cursor_and_oldest_open =
    "SELECT last_writer, last_id, pg_snapshot_xmin(pg_current_snapshot()) AS oldest_open FROM relay_cursor";

std::string read_cursor(const model::outbox::cursor_query& query);

inline constexpr const char* next_transaction = R"(SELECT ended::text::bigint + age(ended::xid) AS next_transaction
FROM pg_snapshot_xmax(pg_current_snapshot()) AS ended)";

inline constexpr const char* save_cursor = R"(UPDATE relay_cursor SET last_writer = :writer, last_id = :id
WHERE (last_writer, last_id) < (:writer, :id))";

inline constexpr const char* record_in_inbox = R"(INSERT INTO inbox (message, consumer_group) VALUES (:message, :group)
ON CONFLICT DO NOTHING
RETURNING message)";

}  // namespace outboxlab::live::postgres::sql
