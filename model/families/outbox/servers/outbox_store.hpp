#pragma once

#include <boost/container/deque.hpp>

#include "model/database/statement.hpp"
#include "model/database/table.hpp"
#include "model/families/outbox/design.hpp"
#include "model/families/outbox/servers/relay_leases.hpp"

namespace outboxlab::model::outbox {

enum class row_state : std::uint8_t { unsent, sent, parked };

struct stored_row {
  message payload;
  transaction_id writer{};
  /// The oldest transaction that was open at the insert. No later row has an older writer, so a search can stop early.
  transaction_id floor{};
  lease_token token{};
  std::uint16_t attempts = 0;
  row_state state = row_state::unsent;
  instant created{};
  instant not_before{};

  [[nodiscard]] outbox_row read_as(database::row_key id) const {
    return {to_id<row_id>(id), payload, writer, attempts};
  }
  [[nodiscard]] bool yields_to(const settlement& outcome) const {
    return !outcome.check_token || token == outcome.token;
  }
};

inline bool is_unsent(const stored_row* row) { return row != nullptr && row->state == row_state::unsent; }

/// The service's database: business rows, the outbox, its commit log, and the relays' position and leases.
/// Each function that takes a statement is the body of one SQL statement.
class outbox_store {
 public:
  using statement = database::statement;

  outbox_store(sim::node& host, const design& config);

  [[nodiscard]] database::engine& engine() { return engine_; }
  [[nodiscard]] relay_leases& leases() { return leases_; }

  std::optional<std::uint32_t> change_key(statement& running, const business_request& work);
  outbox_row insert(statement& running, message payload);
  std::optional<half_verdict> write_marker(statement& running, message_id transaction, half_verdict label);
  [[nodiscard]] half_verdict look_up_marker(message_id transaction) const;
  std::optional<batch> scan(statement& running, const scan_query& query);
  std::optional<batch> read_cursor(statement& running, const cursor_query& query);
  batch read_log(statement& running, std::optional<position> from, std::size_t limit);
  std::optional<done> settle(statement& running, const settlement& outcome);
  message_id purge(statement& running, deletion_scope scope, duration older_than);

  /// Replaces the database by its standby, which is up after `outage`.
  void fail_over(duration outage);

  /// Records the messages that a relay has yet to publish.
  void record_pending() const;
  [[nodiscard]] std::string evidence(message_id about) const;

 private:
  struct log_entry {
    outbox_row row;
    instant committed_at;
  };

  void on_insert_ended(row_id id, database::ending how);
  void update(statement& running, row_id id, const settlement& outcome, row_state state, duration retry_after,
              sim::history& at_commit);
  bool save_position(statement& running, position reached, sim::history& at_commit);
  void forget_up_to(position reached);
  void make_new_slot(sim::node& reader);
  /// The relay's saved position: the committed one, or the one that `reader` has written in its open transaction.
  [[nodiscard]] position saved_position(const database::session* reader = nullptr) const;
  [[nodiscard]] bool passed(database::row_key id, const stored_row& row, position saved) const;

  sim::node& host_;
  source_kind source_;
  bool by_transaction_;
  const database_config& config_;
  bool writers_stamp_rows_;
  bool deletes_sent_rows_;
  /// In `bench`, rows are dropped once they are sent, to save memory.
  bool drops_finished_rows_;
  database::engine engine_;
  database::table<std::uint32_t> versions_;
  database::table<stored_row> rows_;
  database::table<position> position_;
  database::table<half_verdict> markers_;
  relay_leases leases_;
  std::uint32_t last_row_ = 0;
  std::size_t keys_ = 0;
  instant latest_stamp_{};
  /// Whether some row has an earlier timestamp than the row before it. If false, creation order is id order.
  bool stamps_out_of_order_ = false;
  boost::container::small_vector<std::pair<row_id, message_id>, 4> uncommitted_;
  boost::container::deque<log_entry> log_;
  std::uint32_t log_start_ = 0;
  /// Where in the log the reader's replication slot was made. Empty from a failover until the next read.
  std::optional<std::uint32_t> slot_start_ = 0;
  bool failing_over_ = false;
};

/// Records what a relay's query has found, both in the history and in the statement's reply.
void note_fetch(database::statement& running, batch& found, std::size_t limit);

}  // namespace outboxlab::model::outbox
