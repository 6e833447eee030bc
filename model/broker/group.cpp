#include "model/broker/group.hpp"

namespace outboxlab::model {

void group::receive(member_id who, std::size_t most, const sim::reply<deliveries>& answer) {
  if (!answer.awaited()) {
    return;
  }
  expire_sessions();
  auto polling = std::ranges::lower_bound(members_, who, {}, &member::id);
  const bool joins = polling == members_.end() || polling->id != who;
  if (joins) {
    polling = members_.insert(polling, {who, {broker_, sim::lease::clock::monotonic}});
    polling->session.renew(session_);
    on_members_changed();
  } else if (polling->poll == answer) {
    // The network has duplicated the poll.
    return;
  }
  const bool frees_work = on_poll(who, polling->poll && polling->poll->received());
  polling->poll = answer;
  polling->wants = most;
  answer.park();
  offer(joins || frees_work ? std::nullopt : std::optional(who));
}

bool group::heartbeat(member_id who) {
  expire_sessions();
  const auto known = std::ranges::find(members_, who, &member::id);
  if (known != members_.end()) {
    known->session.renew(session_);
  }
  return known != members_.end();
}

void group::leave(member_id who) {
  if (const auto known = std::ranges::find(members_, who, &member::id); known != members_.end()) {
    known->session.release();
    expire_sessions();
  }
}

void group::expire_sessions() {
  const auto expired = [](const member& each) { return !each.session.held(); };
  if (std::ranges::none_of(members_, expired)) {
    return;
  }
  broker_.changed();
  for (const member& each : members_) {
    if (expired(each) && each.wants > 0) {
      each.poll->send(deliveries{});
    }
  }
  members_.remove_if(expired);
  on_members_changed();
  offer();
}

void group::offer(std::optional<member_id> only) {
  const member_id start_after = last_served_;
  for (const bool later_members : {true, false}) {
    for (member& each : members_) {
      if ((each.id > start_after) != later_members || each.wants == 0 || only.value_or(each.id) != each.id ||
          !each.poll->awaited()) {
        continue;
      }
      if (deliveries taken = take(each.id, each.wants); !taken.empty()) {
        const message_id first = taken.front().payload.id;
        each.wants = 0;
        last_served_ = each.id;
        each.poll->send_about(first, std::move(taken));
      }
    }
  }
}

void group::on_crash() {
  for (member& each : members_) {
    if (std::exchange(each.wants, 0) > 0) {
      each.poll->start_deadline();
    }
  }
  on_connections_lost();
}

// Membership survives a restart. Sessions start afresh, so that the broker's own downtime does not expire them.
void group::on_restart() {
  std::ranges::for_each(members_, [this](member& each) { each.session.renew(session_); });
}

void group::record_for(member_id who, const sim::event_kind& kind, message_id about, std::int64_t value) const {
  broker_.changed();
  broker_.scheduler().at(who.node).record({.kind = &kind, .message = about, .value = value, .group = index_});
}

}  // namespace outboxlab::model
