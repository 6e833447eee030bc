#pragma once

#include <compare>
#include <optional>
#include <vector>

#include "model/broker/half_ports.hpp"
#include "model/broker/message.hpp"
#include "model/database/connection.hpp"
#include "model/families/outbox/business_request.hpp"

/// The ports to the service's database, which holds the business rows and the outbox.
namespace outboxlab::model::outbox {

enum class row_id : std::uint32_t { none = 0 };
enum class lease_token : std::uint32_t { none = 0 };

struct outbox_row {
  row_id id{};
  message payload;
  transaction_id writer{};
  /// Failed publishes so far.
  std::uint32_t attempts = 0;
};

/// The keys that a relay may publish: a key's shard is its number modulo `count`.
struct shard_set {
  std::uint64_t held = 1;
  std::size_t count = 1;

  [[nodiscard]] bool empty() const { return held == 0; }
  [[nodiscard]] bool has(key_id key) const { return (held >> (number(key) % count) & 1) != 0; }
};

enum class scan_order : std::uint8_t { id, newest, none, created_at };

/// `head_of_key` looks only at this many of the oldest unsent rows, which keeps it fast under any backlog.
inline constexpr std::size_t head_of_key_reach = 2000;
enum class row_locking : std::uint8_t { none, wait, skip };

struct scan_query {
  std::size_t limit = 1;
  scan_order order = scan_order::id;
  duration min_age{};
  row_locking locking = row_locking::none;
  /// If above zero, the scan leases the rows for this long.
  duration lease{};
  bool head_of_key = false;
  shard_set shards = {};
};

/// How far a cursor or a log reader has read. `major` is a transaction id (xid cursor) or an index in the commit log.
struct position {
  std::uint32_t major = 0;
  row_id row{};

  friend auto operator<=>(const position&, const position&) = default;
};

struct cursor_query {
  std::size_t limit = 1;
  /// If set, the query leaves out the rows of transactions that are younger than the oldest open transaction.
  bool below_open_writers = false;
  /// Orders and advances the cursor by (transaction id, row id), not by row id alone.
  bool by_transaction = false;
  /// Locks the cursor's row. Use it only inside a transaction.
  bool lock_cursor = false;
};

struct batch {
  std::vector<outbox_row> rows;
  /// Whether the fetch reached its limit, so that more rows may be waiting.
  bool full = false;
  lease_token token{};
  /// Where a cursor or a log reader stood before these rows.
  position from = {};
  /// The oldest transaction that was open at the fetch, and the next id to be given out. Equal if none was open.
  transaction_id oldest_open{};
  transaction_id next_transaction{};

  [[nodiscard]] message_id name() const { return rows.empty() ? message_id::none : rows.front().payload.id; }
};

/// What to do with each row of a batch after publishing.
struct settlement {
  struct retry {
    row_id row;
    duration after;
  };

  std::vector<row_id> sent;
  std::vector<row_id> parked;
  std::vector<retry> failed;
  /// The lease that this settlement ends, if any.
  lease_token token{};
  /// If set, rows that have since been leased under another token are left alone.
  bool check_token = false;
  /// The position to save, unless a later position is saved already.
  std::optional<position> reached = {};
  /// The broker's transaction has failed, so the whole batch must come again.
  bool aborted = false;
};

enum class deletion_scope : std::uint8_t { sent, all };

class service_connection : public connection {
 public:
  /// Changes the key's business row, and so locks it. Returns the version of the request's first message.
  virtual awaitable<result<std::uint32_t>> change_key(const business_request& work) = 0;
  /// Inserts an outbox row. A message with no version gets the row's id as its version.
  virtual awaitable<result<outbox_row>> insert(const message& payload) = 0;
  virtual awaitable<result<done>> mark_sent(std::vector<row_id> rows, message_id about) = 0;

  /// For half messages: inserts the transaction's marker under a unique key. Returns `rollback` if a check-back has
  /// already inserted a rollback marker.
  virtual awaitable<result<half_verdict>> write_marker(message_id transaction) = 0;
  /// Reads a transaction's marker, for a check-back. The style `fence` first inserts a rollback marker unless a marker
  /// exists. That insert waits for a transaction that is still open.
  virtual awaitable<result<half_verdict>> read_marker(message_id transaction, check_style style) = 0;
};

class relay_connection : public connection {
 public:
  virtual awaitable<result<batch>> scan(const scan_query& query) = 0;
  /// Reads the rows after the saved cursor position.
  virtual awaitable<result<batch>> read_cursor(const cursor_query& query) = 0;
  /// Reads inserts in commit order, after `from` or else after the saved position.
  virtual awaitable<result<batch>> read_log(std::optional<position> from, std::size_t limit) = 0;
  virtual awaitable<result<done>> settle(settlement outcome, message_id about) = 0;

  virtual awaitable<result<done>> renew(lease_token token, duration length) = 0;
  /// Renews this relay's shards of the keys, and takes over the free shards that are now assigned to it.
  virtual awaitable<result<shard_set>> claim_shards(std::size_t relay, std::size_t shards, duration length) = 0;

  /// Deletes old rows. Returns the message of the first deleted row, if any.
  virtual awaitable<result<message_id>> purge(deletion_scope scope, duration older_than) = 0;
};

}  // namespace outboxlab::model::outbox
