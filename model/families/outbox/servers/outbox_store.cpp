#include "model/families/outbox/servers/outbox_store.hpp"

#include <fmt/format.h>

#include "model/families/outbox/events.hpp"
#include "model/families/outbox/points.hpp"

namespace outboxlab::model::outbox {

using database::ending;
using database::row_key;

outbox_store::outbox_store(sim::node& host, const design& config)
    : host_(host),
      source_(config.relay.source),
      by_transaction_(config.follows_transaction_ids()),
      config_(config.database),
      writers_stamp_rows_(config.relay.source == source_kind::scan && config.relay.order == scan_order::created_at),
      deletes_sent_rows_(config.relay.source == source_kind::scan && config.relay.settle == settle_style::delete_row),
      drops_finished_rows_(!host.scheduler().keeps_history()),
      engine_(host, {config.database.connections, config.database.storage.window(),
                     host.scheduler().may_meet(faults::failover) ? config.database.replica_lag : 0s,
                     config.database.pools_handlers}),
      versions_(engine_),
      rows_(engine_),
      position_(engine_),
      markers_(engine_),
      leases_(host, config.relay.count) {}

std::optional<std::uint32_t> outbox_store::change_key(statement& running, const business_request& work) {
  // A transaction gets its id before it gets the lock. That matters only to a cursor that follows transaction ids.
  if (by_transaction_ && running.in.id() == transaction_id::none) {
    engine_.enlist(running.in);
    running.held_up = host_.scheduler().pass(points::database_before_lock, host_, host_, work.id).delay;
  }
  if (running.held_up > 0s || !versions_.lock(running.in, number(work.key))) {
    return std::nullopt;
  }
  const std::uint32_t* stored = versions_.find(running.in, number(work.key));
  const std::uint32_t before = stored != nullptr ? *stored : 0;
  versions_.write(number(work.key), before + work.messages);

  running.in.on_end([this, &writer = running.client, work](ending how) {
    for (std::uint32_t offset = 0; offset < work.messages; ++offset) {
      const message payload = work.message_at(offset);
      if (how == ending::lost) {
        host_.record({failing_over_ ? &events::commit_unreplicated : &events::commit_lost, payload.id, payload.key});
      } else {
        writer.record({how == ending::committed ? &events::committed : &events::rolled_back, payload.id, payload.key, 0,
                       payload.business});
      }
    }
  });
  return before + 1;
}

outbox_row outbox_store::insert(statement& running, message payload) {
  const auto id = to_id<row_id>(++last_row_);
  payload.version = payload.version != 0 ? payload.version : last_row_;
  const transaction_id writer = engine_.enlist(running.in);
  const stored_row row{.payload = payload,
                       .writer = writer,
                       .floor = engine_.oldest_open(),
                       .created = writers_stamp_rows_ ? running.client.wall_clock() : host_.timestamp()};
  stamps_out_of_order_ |= row.created < std::exchange(latest_stamp_, row.created);
  std::ignore = rows_.insert(running.in, number(id), row);
  keys_ = std::max(keys_, number(payload.key) + 1);
  uncommitted_.emplace_back(id, payload.id);
  running.in.on_end([this, id](ending how) { on_insert_ended(id, how); });
  return row.read_as(number(id));
}

std::optional<half_verdict> outbox_store::write_marker(statement& running, message_id transaction, half_verdict label) {
  if (markers_.insert(running.in, number(transaction), label) == database::insertion::blocked) {
    return std::nullopt;
  }
  return *markers_.find(running.in, number(transaction));
}

half_verdict outbox_store::look_up_marker(message_id transaction) const {
  const half_verdict* found = markers_.committed().find(number(transaction));
  return found != nullptr ? *found : half_verdict::rollback;
}

void outbox_store::on_insert_ended(row_id id, ending how) {
  if (how == ending::lost) {
    // PostgreSQL reuses the ids that a crash has lost.
    last_row_ -= number(id) == last_row_ ? 1 : 0;
    // If the reader has lost its slot, it may have seen the lost entry. Keep the entry, so its index is not reused.
    if (!log_.empty() && slot_start_) {
      log_.pop_back();
      slot_start_ = std::min(*slot_start_, log_start_ + static_cast<std::uint32_t>(log_.size()));
    }
    return;
  }
  const auto own = std::ranges::find(uncommitted_, id, &std::pair<row_id, message_id>::first);
  if (how == ending::committed && own != uncommitted_.begin()) {
    host_.record({.kind = &events::overtook, .message = own->second, .other = uncommitted_.front().second});
  }
  uncommitted_.erase(own);
  if (how == ending::committed && source_ == source_kind::log) {
    log_.push_back({rows_.committed().find(number(id))->read_as(number(id)), host_.now()});
  }
}

std::optional<done> outbox_store::settle(statement& running, const settlement& outcome) {
  // Take every lock before any write. The statement runs again after a lock wait, and must not write twice.
  const auto lock = [&](row_id id) {
    const stored_row* row = rows_.find(running.in, number(id));
    return !is_unsent(row) || !row->yields_to(outcome) || rows_.lock(running.in, number(id));
  };
  sim::history at_commit;
  at_commit.reserve(outcome.sent.size());
  if (!std::ranges::all_of(outcome.sent, lock) || !std::ranges::all_of(outcome.parked, lock) ||
      !std::ranges::all_of(outcome.failed, lock, &settlement::retry::row) ||
      (outcome.reached && !save_position(running, *outcome.reached, at_commit))) {
    return std::nullopt;
  }
  for (const row_id id : outcome.sent) {
    update(running, id, outcome, row_state::sent, 0s, at_commit);
  }
  for (const row_id id : outcome.parked) {
    update(running, id, outcome, row_state::parked, 0s, at_commit);
  }
  for (const auto& [id, after] : outcome.failed) {
    update(running, id, outcome, row_state::unsent, after, at_commit);
  }
  running.rows = at_commit.size();

  auto record_outcome = [this, &relay = running.client, token = outcome.token,
                         at_commit = std::move(at_commit)](ending how) {
    if (how == ending::committed) {
      leases_.end(token);
      std::ranges::for_each(at_commit, [&relay](const sim::event& each) { relay.record(each); });
    }
  };
  if (running.in.id() == transaction_id::none) {
    record_outcome(ending::committed);
  } else {
    running.in.on_end(std::move(record_outcome));
  }
  return done{};
}

void outbox_store::update(statement& running, row_id id, const settlement& outcome, row_state state,
                          duration retry_after, sim::history& at_commit) {
  const stored_row* current = rows_.find(running.in, number(id));
  if (!is_unsent(current)) {
    return;
  }
  if (!current->yields_to(outcome)) {
    at_commit.push_back({&events::mark_refused, current->payload.id});
    return;
  }
  stored_row row = *current;
  row.state = state;
  row.token = lease_token::none;
  if (state == row_state::unsent) {
    row.attempts = static_cast<std::uint16_t>(std::min(row.attempts + 1, 0xffff));
    row.not_before = host_.wall_clock() + retry_after;
  } else {
    const sim::event_kind& sent = deletes_sent_rows_ ? events::marked_by_deleting : events::marked;
    at_commit.push_back({state == row_state::sent ? &sent : &events::parked, row.payload.id});
  }
  const bool goes = state == row_state::sent ? deletes_sent_rows_ || drops_finished_rows_
                                             : state == row_state::parked && drops_finished_rows_;
  rows_.write(number(id), goes ? std::nullopt : std::optional(row));
}

message_id outbox_store::purge(statement& running, deletion_scope scope, duration older_than) {
  message_id first = message_id::none;
  running.rows = 0;
  const position saved = saved_position();
  rows_.committed().ascend(0, [&](row_key id, const stored_row& row) {
    if (!host_.has_reached(row.created + older_than)) {
      return false;
    }
    const bool sent = row.state == row_state::sent || (row.state == row_state::unsent && passed(id, row, saved));
    if ((sent || scope == deletion_scope::all) && rows_.lock(running.in, id)) {
      rows_.write(id, std::nullopt);
      host_.changed();
      running.client.record({sent ? &events::row_deleted : &events::unsent_row_deleted, row.payload.id});
      first = ++running.rows == 1 ? row.payload.id : first;
    }
    return true;
  });
  return first;
}

void outbox_store::fail_over(duration outage) {
  host_.scheduler().soon(nullptr, [this, outage] {
    host_.crash(outage);
    if (!config_.failover_slots) {
      slot_start_.reset();
    }
    failing_over_ = true;
    engine_.promote_standby();
    failing_over_ = false;
  });
}

void outbox_store::record_pending() const {
  const position saved = saved_position();
  rows_.committed().ascend(0, [&](row_key id, const stored_row& row) {
    if (row.state == row_state::unsent && !passed(id, row, saved)) {
      host_.record({&events::pending, row.payload.id});
    }
    return true;
  });
}

std::string outbox_store::evidence(message_id about) const {
  std::string found = "none";
  const position saved = saved_position();
  rows_.committed().ascend(0, [&](row_key id, const stored_row& row) {
    if (row.payload.id == about) {
      const char* unsent = passed(id, row, saved) ? "behind the relay's position" : "unsent";
      const char* state = row.state == row_state::sent     ? "marked sent"
                          : row.state == row_state::parked ? "parked"
                                                           : unsent;
      found = fmt::format("id {}, {}{}", id, state, leases_.held(row.token) ? ", leased" : "");
    }
    return true;
  });
  return "outbox row: " + found;
}

void note_fetch(database::statement& running, batch& found, std::size_t limit) {
  found.full = found.rows.size() == limit;
  running.rows = found.rows.size();
  running.about = found.name();
  if (found.full) {
    running.client.record({&events::batch_filled});
  }
  if (!running.client.scheduler().keeps_history()) {
    running.client.record({found.rows.empty() ? &events::poll_wasted : &events::batch_taken});
  }
}

}  // namespace outboxlab::model::outbox
