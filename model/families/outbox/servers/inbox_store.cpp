#include "model/families/outbox/servers/inbox_store.hpp"

#include <fmt/format.h>

#include "model/families/outbox/events.hpp"

namespace outboxlab::model::outbox {

using database::ending;
using database::row_key;

inbox_store::inbox_store(database::engine& engine, const design& config, std::size_t groups)
    : host_(engine.host()),
      groups_(groups),
      inbox_groups_(config.consumer.inbox_key == inbox_scope::message ? 1 : config.consumer.groups),
      names_groups_(config.consumer.groups > 1),
      lists_effects_(config.external.guarded_by(guard_kind::reconcile)),
      engine_(engine),
      inbox_(engine_),
      versions_(engine_),
      stored_(engine_) {}

std::optional<novelty> inbox_store::record(statement& running, message_id id, std::uint16_t group) {
  const database::insertion outcome = inbox_.insert(running.in, inbox_key(id, group), host_.timestamp());
  if (outcome == database::insertion::blocked) {
    return std::nullopt;
  }
  if (outcome == database::insertion::duplicate) {
    return novelty::seen;
  }
  running.in.on_end([this, consumer = running.client.id(), id, group](ending how) {
    if (how == ending::committed) {
      oldest_id_ = std::min(oldest_id_, *inbox_.committed().find(inbox_key(id, group)));
      host_.scheduler().at(consumer).record({.kind = &events::recorded, .message = id, .group = group});
    }
  });
  return novelty::fresh;
}

novelty inbox_store::look_up(const statement& running, message_id id, std::uint16_t group) const {
  return inbox_.find(running.in, inbox_key(id, group)) != nullptr ? novelty::seen : novelty::fresh;
}

done inbox_store::record_unchecked(statement& running, message_id id, std::uint16_t group) {
  engine_.enlist(running.in);
  running.in.on_end([this, id, group](ending how) {
    if (how == ending::committed) {
      if (inbox_.committed().find(inbox_key(id, group)) != nullptr) {
        second_rows_.push_back(id);
      }
      inbox_.unguarded().set(inbox_key(id, group), host_.timestamp());
      oldest_id_ = std::min(oldest_id_, host_.timestamp());
    } else if (how == ending::lost) {
      inbox_.unguarded().set(inbox_key(id, group), std::nullopt);
    }
  });
  return {};
}

std::optional<novelty> inbox_store::advance_version(statement& running, const message& received, std::uint16_t group) {
  const row_key key = number(received.key) * groups_ + group;
  // ON CONFLICT DO UPDATE locks the row even if its WHERE condition is then false.
  if (!versions_.lock(running.in, key)) {
    return std::nullopt;
  }
  const std::uint32_t* current = versions_.find(running.in, key);
  if (current != nullptr && *current >= received.version) {
    return novelty::seen;
  }
  versions_.write(key, received.version);
  return novelty::fresh;
}

done inbox_store::apply(statement& running, const message& received, std::uint16_t group) {
  engine_.enlist(running.in);
  running.in.on_end([this, &consumer = running.client, received, group](ending how) {
    if (how == ending::committed) {
      consumer.record(
          {names_groups_ ? &events::applied_for : &events::applied, received.id, received.key, 0, {}, group});
      if (lists_effects_ && group == 0) {
        effects_.push_back(received.business);
      }
    }
  });
  return {};
}

done inbox_store::store(statement& running, const delivery& received, duration after, std::uint16_t group) {
  stored_delivery row{received, running.client.id(), group, host_.timestamp() + after};
  row.kept.receipt = ++last_stored_;
  std::ignore = stored_.insert(running.in, last_stored_, row);
  host_.changed();
  running.client.record({.kind = &events::stored, .message = received.payload.id, .group = group});
  return {};
}

deliveries inbox_store::read_stored(statement& running, std::span<const std::uint64_t> except, std::size_t most,
                                    std::uint16_t group) {
  deliveries due;
  stored_.committed().ascend(0, [&](row_key key, const stored_delivery& row) {
    // If a deploy has removed the node that stored a message, the first consumer to find the message takes it over.
    if (row.group == group && host_.scheduler().at(row.consumer).retired()) {
      stored_.unguarded().set(key, stored_delivery{row.kept, running.client.id(), group, row.not_before});
      host_.changed();
    }
    if (row.consumer == running.client.id() && row.group == group && std::ranges::count(except, key) == 0 &&
        (row.kept.attempts == 0 || host_.has_reached(row.not_before))) {
      due.push_back(row.kept);
    }
    return due.size() < most;
  });
  running.rows = due.size();
  running.about = due.empty() ? message_id::none : due.front().payload.id;
  return due;
}

std::optional<done> inbox_store::remove_stored(statement& running, std::uint64_t receipt) {
  if (!stored_.lock(running.in, receipt)) {
    return std::nullopt;
  }
  stored_.write(receipt, std::nullopt);
  return done{};
}

message_id inbox_store::purge(statement& running, duration older_than) {
  message_id first = message_id::none;
  running.rows = 0;
  if (oldest_id_ == sim::never || !host_.has_reached(oldest_id_ + older_than)) {
    return first;
  }
  oldest_id_ = sim::never;
  inbox_.committed().ascend(0, [&](row_key key, instant recorded) {
    if (host_.has_reached(recorded + older_than) && inbox_.lock(running.in, key)) {
      const auto id = to_id<message_id>(key / inbox_groups_);
      inbox_.write(key, std::nullopt);
      host_.changed();
      running.client.record({&events::id_deleted, id});
      first = ++running.rows == 1 ? id : first;
    } else {
      oldest_id_ = std::min(oldest_id_, recorded);
    }
    return true;
  });
  return first;
}

void inbox_store::record_pending() const {
  stored_.committed().ascend(0, [this](row_key /*key*/, const stored_delivery& row) {
    host_.record({.kind = &events::pending_in_group, .message = row.kept.payload.id, .group = row.group});
    return true;
  });
}

std::ptrdiff_t inbox_store::rows_for(message_id about) const {
  auto rows = std::ranges::count(second_rows_, about);
  for (std::uint16_t group = 0; group < inbox_groups_; ++group) {
    rows += inbox_.committed().find(inbox_key(about, group)) != nullptr ? 1 : 0;
  }
  return rows;
}

}  // namespace outboxlab::model::outbox
