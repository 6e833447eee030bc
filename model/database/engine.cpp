#include "model/database/engine.hpp"

#include <algorithm>

namespace outboxlab::model::database {

engine::engine(sim::node& host, const engine_config& config)
    : host_(host),
      workers_(host, config.connections),
      flush_(config.flush),
      at_risk_(std::max(config.flush, config.replica_lag)) {
  host.on_crash([this] { crash(); });
  if (config.pools_handlers && !host.scheduler().keeps_history()) {
    pool_.emplace(config.connections);
  }
}

// A waiting statement and its session own each other, so break that cycle here.
engine::~engine() {
  std::ranges::for_each(waiting_, [](const session_ptr& each) { each->retry_ = nullptr; });
}

transaction_id engine::enlist(session& writer) {
  if (!host_.scheduler().repeating()) {
    host_.scheduler().quiet().stir();
  }
  if (writer.id_ == transaction_id::none) {
    writer.id_ = to_id<transaction_id>(next_id_++);
    writer.origin_ = host_.scheduler().origin();
    open_.emplace_back(&writer);
  }
  return writer.id_;
}

void engine::note_lock(session& holder, lockable& table, row_key key) {
  enlist(holder);
  if (holder.locks_.empty()) {
    holder.shown_ = host_.scheduler().spans().open({holder.client_.value_or(host_.id()), "locks", host_.now()});
  }
  holder.locks_.emplace_back(&table, key);
}

void engine::note_conflict(session& asker, session& holder) {
  asker.blocker_ = &holder;
  notice(holder);
  if (repeat_meets_repeat(holder)) {
    host_.scheduler().quiet().note_meeting();
  }
}

bool engine::repeat_meets_repeat(const session& open) const {
  sim::scheduler& scheduler = host_.scheduler();
  return scheduler.repeating() && scheduler.quiet().repeats(open.origin_);
}

// Two repeated turns never meet at a lock if they are skipped. So a meeting must leave no trace when they do run.
void engine::notice(session& open) { open.noticed_ |= !repeat_meets_repeat(open); }

void engine::make_noticeable(session& holder) {
  holder.noticed_ = true;
  host_.changed();
}

void engine::wait(session& asker, std::function<void()> retry) {
  enlist(asker);
  ++lock_waits_;
  asker.retry_ = std::move(retry);
  waiting_.emplace_back(&asker);
}

snapshot engine::take_snapshot(const session& reader) { return snapshot_for(reader, true); }

// Waiting statements must not notice each other. Each retry would then count as a change, and could not be skipped.
snapshot engine::view_for_waiting(const session& reader) { return snapshot_for(reader, false); }

snapshot engine::snapshot_for(const session& reader, bool notices_lockless) {
  snapshot taken{to_id<transaction_id>(next_id_), {}};
  for (const session_ptr& each : open_) {
    if (each.get() != &reader) {
      if (notices_lockless || !each->locks_.empty()) {
        notice(*each);
      }
      taken.open.push_back(each->id_);
    }
  }
  return taken;
}

bool engine::admits(const session& asker) {
  if (!asker.usable()) {
    host_.changed();
  }
  return asker.usable();
}

bool engine::commit(session& ended) {
  const bool usable = admits(ended);
  end(ended, usable ? ending::committed : ending::rolled_back);
  return usable;
}

void engine::rollback(session& ended) { end(ended, ending::rolled_back); }

void engine::fail(session& broken) {
  rollback(broken);
  broken.state_ = std::max(broken.state_, session::state::failed);
}

void engine::close(session& abandoned) {
  const session_ptr kept(&abandoned);
  std::erase(waiting_, kept);
  abandoned.retry_ = nullptr;
  abandoned.state_ = session::state::closed;
  rollback(abandoned);
}

void engine::end(session& ended, ending how) {
  if (ended.state_ == session::state::failed) {
    ended.state_ = session::state::usable;
  }
  if (ended.id_ == transaction_id::none) {
    return;
  }
  const session_ptr kept(&ended);
  const bool keep = how == ending::committed;
  if (keep || ended.noticed_) {
    host_.changed();
  }

  undo_log* undo = nullptr;
  if (keep && at_risk_ > 0s) {
    const auto is_safe = [this](const recent_commit& each) { return each.at + at_risk_ <= host_.now(); };
    if (!recent_.empty() && is_safe(recent_[recent_.size() / 2])) {
      std::erase_if(recent_, is_safe);
    }
    undo = &recent_.emplace_back(recent_commit{host_.now(), newest_committed_, {}}).undo;
    undo->emplace_back([watchers = ended.watchers_] {
      std::ranges::for_each(watchers, [](const auto& watcher) { watcher(ending::lost); });
    });
  }
  if (keep) {
    newest_committed_ = std::max(newest_committed_, static_cast<std::uint32_t>(ended.id_));
  }
  for (const auto& [table, key] : ended.locks_) {
    table->release(key, keep, undo);
  }
  open_.erase(std::ranges::find(open_, kept));
  for (const auto& watcher : ended.watchers_) {
    watcher(how);
  }
  host_.scheduler().spans().end_at(std::exchange(ended.shown_, std::nullopt), host_.now());
  ended.locks_.clear();
  ended.watchers_.clear();
  ended.id_ = transaction_id::none;
  ended.noticed_ = false;
  ended.prepared_ = false;
  wake_waiters_of(ended);
}

void engine::wake_waiters_of(const session& ended) {
  std::vector<session_ptr> woken;
  std::erase_if(waiting_, [&](const session_ptr& each) {
    const bool wakes = each->blocker_ == &ended;
    if (wakes) {
      woken.push_back(each);
    }
    return wakes;
  });
  for (const session_ptr& each : woken) {
    std::exchange(each->retry_, nullptr)();
  }
}

void engine::crash() {
  waiting_.clear();
  for (const auto open = open_; const session_ptr& each : open) {
    if (!each->prepared_) {
      close(*each);
    }
  }
  lose_commits_younger_than(flush_);
}

void engine::promote_standby() {
  lose_commits_younger_than(at_risk_);
  next_id_ = newest_committed_ + 1;
}

void engine::lose_commits_younger_than(duration age) {
  for (; !recent_.empty() && recent_.back().at + age > host_.now(); recent_.pop_back()) {
    std::for_each(recent_.back().undo.rbegin(), recent_.back().undo.rend(), [](const auto& undo) { undo(); });
    newest_committed_ = recent_.back().newest_before;
  }
}

}  // namespace outboxlab::model::database
