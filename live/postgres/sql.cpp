#include "live/postgres/sql.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

namespace outboxlab::live::postgres::sql {
namespace {

using model::outbox::row_locking;
using model::outbox::scan_order;
using model::outbox::scan_query;

constexpr std::string_view columns = "id, payload, writer, attempts";

std::string_view order_by(scan_order order) {
  constexpr std::array<std::string_view, 4> clauses{"ORDER BY id ", "ORDER BY id DESC ", "", "ORDER BY created, id "};
  return clauses.at(model::number(order));
}

std::string free_rows(std::string_view selected, const scan_query& query) {
  std::string text =
      fmt::format("SELECT {} FROM outbox\nWHERE state = 'unsent' AND not_before <= statement_timestamp()\n", selected);
  if (query.min_age > model::duration{}) {
    text += "  AND created <= statement_timestamp() - :age::interval\n";
  }
  if (query.shards.count > 1) {
    text += "  AND key % :shards = ANY (:held)\n";
  }
  if (query.head_of_key) {
    text += fmt::format(
        "  AND id = ANY (ARRAY (SELECT min(id) FROM (SELECT key, id FROM outbox WHERE state = 'unsent'\n"
        "                                            ORDER BY id LIMIT {}) AS oldest GROUP BY key))\n",
        model::outbox::head_of_key_reach);
  }
  constexpr std::array<std::string_view, 3> locks{"", "\nFOR UPDATE", "\nFOR UPDATE SKIP LOCKED"};
  return text + fmt::format("{}LIMIT :batch{}", order_by(query.order), locks.at(model::number(query.locking)));
}

std::string_view token_check(bool wanted) { return wanted ? " AND lease_token = :token" : ""; }

}  // namespace

std::vector<std::string> relay_tables() {
  return {R"(CREATE TABLE outbox (
  writer      xid8        NOT NULL DEFAULT pg_current_xact_id(),
  id          bigserial   PRIMARY KEY,
  key         integer     NOT NULL,
  payload     text        NOT NULL,
  created     timestamptz NOT NULL DEFAULT statement_timestamp(),
  state       text        NOT NULL DEFAULT 'unsent',
  attempts    integer     NOT NULL DEFAULT 0,
  not_before  timestamptz NOT NULL DEFAULT '-infinity',
  lease_token bigint
))",
          "CREATE INDEX ON outbox (id) WHERE state = 'unsent'",
          "CREATE INDEX ON outbox (lease_token) WHERE lease_token IS NOT NULL",
          "CREATE INDEX ON outbox (writer, id)",
          "CREATE SEQUENCE lease_tokens",
          "CREATE TABLE relay_cursor AS SELECT '0'::xid8 AS last_writer, 0::bigint AS last_id",
          "CREATE TABLE relays (relay integer PRIMARY KEY, alive_until timestamptz NOT NULL)",
          "CREATE TABLE shards (shard integer PRIMARY KEY, holder integer, held_until timestamptz DEFAULT '-infinity')",
          R"(CREATE FUNCTION assignee(shard integer) RETURNS integer LANGUAGE sql STABLE AS $$
  SELECT relay FROM relays WHERE alive_until > statement_timestamp() ORDER BY relay < shard, relay LIMIT 1
$$)"};
}

std::string scan(const scan_query& query) {
  if (query.lease == model::duration{}) {
    return free_rows(columns, query);
  }
  const std::string_view order = order_by(query.order);
  return fmt::format(R"(WITH leased AS (
  UPDATE outbox
  SET lease_token = (SELECT nextval('lease_tokens')), not_before = statement_timestamp() + :lease::interval
  WHERE id = ANY (ARRAY (
    {}))
  RETURNING {}, {}lease_token)
SELECT * FROM leased {})",
                     boost::replace_all_copy(free_rows("id", query), "\n", "\n    "), columns,
                     query.order == scan_order::created_at ? "created, " : "", order.substr(0, order.size() - 1));
}

std::string mark(std::string_view state, bool check_token) {
  return fmt::format(R"(UPDATE outbox SET state = '{}', lease_token = NULL
WHERE id = ANY (:rows) AND state = 'unsent'{}
RETURNING payload)",
                     state, token_check(check_token));
}

std::string put_off(bool check_token) {
  return fmt::format(R"(UPDATE outbox
SET attempts = attempts + 1, not_before = statement_timestamp() + :backoff::interval, lease_token = NULL
WHERE id = :id AND state = 'unsent'{})",
                     token_check(check_token));
}

std::string read_cursor(const model::outbox::cursor_query& query) {
  return fmt::format("SELECT {} FROM outbox\nWHERE {}\n{}ORDER BY {} LIMIT :batch", columns,
                     query.by_transaction ? "(writer, id) > (SELECT last_writer, last_id FROM relay_cursor)"
                                          : "id > (SELECT last_id FROM relay_cursor)",
                     query.below_open_writers ? "  AND writer < pg_snapshot_xmin(pg_current_snapshot())\n" : "",
                     query.by_transaction ? "writer, id" : "id");
}

}  // namespace outboxlab::live::postgres::sql
