#include "model/families/outbox/actors/relay/source.hpp"
#include "model/families/outbox/events.hpp"

namespace outboxlab::model::outbox {
namespace {

/// Decides when a cursor may pass a gap in the ids. The transaction of a missing id has either rolled back or not yet
/// committed, and no query can tell which.
class gap_rule {
 public:
  gap_rule(sim::host& host, const relay_config& config)
      : host_(host), policy_(config.gaps), timeout_(config.gap_timeout) {}

  /// Cuts the batch off at the first gap that may still fill.
  void apply(batch& page) {
    if (policy_ != gap_policy::timeout && policy_ != gap_policy::wait_for_writers) {
      return;
    }
    row_id previous = page.from.row;
    for (auto row = page.rows.begin(); row != page.rows.end(); previous = (row++)->id) {
      if (number(row->id) == number(previous) + 1) {
        continue;
      }
      if (row->id > sighted_.up_to) {
        sighted_ = {page.rows.back().id, host_.now(), page.next_transaction};
      }
      if (!may_pass(page)) {
        page.rows.erase(row, page.rows.end());
        page.full = false;
        return;
      }
      host_.record({&events::jumped_gap, row->payload.id});
    }
  }

 private:
  /// When the gaps below an id were first seen.
  struct sighting {
    row_id up_to{};
    instant at{};
    transaction_id next_transaction{};
  };

  bool may_pass(const batch& page) {
    if (policy_ == gap_policy::wait_for_writers) {
      return page.oldest_open >= sighted_.next_transaction;
    }
    const bool overdue = host_.now() >= sighted_.at + timeout_;
    if (!overdue) {
      host_.changes_at(sighted_.at + timeout_);
    }
    return overdue;
  }

  sim::host& host_;
  gap_policy policy_;
  duration timeout_;
  sighting sighted_;
};

class cursor_source final : public source {
 public:
  cursor_source(sim::host& host, relay_connection& database, const relay_config& config)
      : host_(host),
        database_(database),
        gaps_(host, config),
        query_{.limit = config.batch,
               .below_open_writers = config.gaps == gap_policy::xmin_guard || config.gaps == gap_policy::xid_cursor,
               .by_transaction = config.gaps == gap_policy::xid_cursor,
               .lock_cursor = config.coordination == coordination_kind::row_lock} {}

  awaitable<batch> next(shard_set /*shards*/) override {
    if (query_.lock_cursor) {
      database_.begin();
    }
    result<batch> found = co_await database_.read_cursor(query_);
    batch page = found ? std::move(*found) : batch();
    gaps_.apply(page);
    if (page.rows.empty()) {
      co_await database_.rollback(message_id::none);
    }
    co_return page;
  }

  awaitable<void> settle(const batch& fetched, settlement outcome) override {
    const outbox_row& last = fetched.rows.back();
    outcome.sent.clear();
    if (!outcome.aborted) {
      outcome.reached = {query_.by_transaction ? static_cast<std::uint32_t>(last.writer) : 0, last.id};
    }
    return write_settlement(host_, database_, std::move(outcome), fetched.name(), query_.lock_cursor);
  }

 private:
  sim::host& host_;
  relay_connection& database_;
  gap_rule gaps_;
  cursor_query query_;
};

}  // namespace

std::unique_ptr<source> make_cursor_source(sim::host& host, relay_connection& database, const relay_config& config) {
  return std::make_unique<cursor_source>(host, database, config);
}

}  // namespace outboxlab::model::outbox
