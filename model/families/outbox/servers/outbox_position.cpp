// The statements of relays that follow a position: an id cursor, or the commit log.

#include "model/families/outbox/events.hpp"
#include "model/families/outbox/servers/outbox_store.hpp"

namespace outboxlab::model::outbox {
namespace {

using database::row_key;

constexpr row_key only_row = 0;

position place_by_writer(row_key id, transaction_id writer) {
  return {static_cast<std::uint32_t>(writer), to_id<row_id>(id)};
}

}  // namespace

position outbox_store::saved_position(const database::session* reader) const {
  const position* saved = reader != nullptr ? position_.find(*reader, only_row) : position_.committed().find(only_row);
  return saved != nullptr ? *saved : position{};
}

bool outbox_store::passed(row_key id, const stored_row& row, position saved) const {
  if (source_ == source_kind::log) {
    const auto unread =
        log_.begin() + static_cast<std::ptrdiff_t>(std::max(saved.major, slot_start_.value_or(0)) - log_start_);
    return std::none_of(unread, log_.end(), [id](const log_entry& each) { return number(each.row.id) == id; });
  }
  return source_ == source_kind::cursor &&
         (by_transaction_ ? place_by_writer(id, row.writer) <= saved : id <= number(saved.row));
}

std::optional<batch> outbox_store::read_cursor(statement& running, const cursor_query& query) {
  if (query.lock_cursor && !position_.lock(running.in, only_row)) {
    return std::nullopt;
  }
  const database::snapshot now = engine_.take_snapshot(running.in);
  batch page{
      .rows = {}, .from = saved_position(&running.in), .oldest_open = now.oldest_open(), .next_transaction = now.next};

  transaction_id youngest_needed{};
  rows_.committed().ascend(
      query.by_transaction ? 0 : number(page.from.row) + 1, [&](row_key id, const stored_row& row) {
        if (query.below_open_writers && row.floor >= now.oldest_open() && row.writer >= now.oldest_open()) {
          return false;
        }
        if (page.rows.size() >= query.limit && (!query.by_transaction || row.floor > youngest_needed)) {
          return false;
        }
        if (!passed(id, row, page.from) && (!query.below_open_writers || row.writer < now.oldest_open())) {
          page.rows.push_back(row.read_as(id));
          youngest_needed = page.rows.size() <= query.limit ? std::max(youngest_needed, row.writer) : youngest_needed;
        }
        return true;
      });
  if (query.by_transaction) {
    std::ranges::stable_sort(page.rows, {}, &outbox_row::writer);
    page.rows.resize(std::min(page.rows.size(), query.limit));
  }
  for (const outbox_row& each : page.rows) {
    running.client.record({&events::fetched, each.payload.id});
  }
  note_fetch(running, page, query.limit);
  return page;
}

void outbox_store::make_new_slot(sim::node& reader) {
  slot_start_ = log_start_ + static_cast<std::uint32_t>(log_.size());
  host_.changed();
  reader.record({&events::slot_remade});
}

batch outbox_store::read_log(statement& running, std::optional<position> from, std::size_t limit) {
  if (!slot_start_) {
    make_new_slot(running.client);
  }
  batch page{.rows = {},
             .from = std::max({from.value_or(position{}), saved_position(), position{slot_start_.value_or(0)}})};
  // The log shows only commits that are on disk. With failover slots, a commit must also have reached the standby.
  const duration lag = std::max(engine_.flush(), config_.failover_slots ? config_.replica_lag : 0s);
  for (std::size_t index = page.from.major - log_start_; index < log_.size() && page.rows.size() < limit; ++index) {
    if (const instant shown = log_[index].committed_at + lag; host_.now() < shown) {
      host_.changes_at(shown);
      break;
    }
    page.rows.push_back(log_[index].row);
    running.client.record({&events::fetched, log_[index].row.payload.id});
  }
  note_fetch(running, page, limit);
  return page;
}

bool outbox_store::save_position(statement& running, position reached, sim::history& at_commit) {
  if (reached <= saved_position(&running.in)) {
    return true;
  }
  if (!position_.lock(running.in, only_row)) {
    return false;
  }
  position_.write(only_row, reached);
  if (const stored_row* last = rows_.committed().find(number(reached.row))) {
    at_commit.push_back(
        {source_ == source_kind::log ? &events::checkpointed : &events::cursor_moved, last->payload.id});
  }
  if (drops_finished_rows_ && !engine_.may_lose_commits()) {
    forget_up_to(saved_position());
  }
  return true;
}

void outbox_store::forget_up_to(position reached) {
  std::vector<row_key> finished;
  if (source_ == source_kind::log) {
    for (; log_start_ < reached.major; ++log_start_, log_.pop_front()) {
      finished.push_back(number(log_.front().row.id));
    }
  } else {
    rows_.committed().ascend(0, [&](row_key id, const stored_row& row) {
      return passed(id, row, reached) && (finished.push_back(id), true);
    });
  }
  std::ranges::for_each(finished, [this](row_key id) { rows_.unguarded().set(id, std::nullopt); });
}

}  // namespace outboxlab::model::outbox
