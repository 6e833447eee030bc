#include "model/families/outbox/claims/ledger.hpp"

#include "model/families/outbox/events.hpp"

namespace outboxlab::model::outbox {

ledger::ledger(const sim::history& events, const sagas::system& whole) : history(events), system(whole) {
  constexpr std::size_t usual = 12;
  accounts.reserve(usual);
  effects.reserve(usual);
  publishes.reserve(usual);
  for (std::uint32_t index = 0; index < events.size(); ++index) {
    enter(index);
  }
  groups = groups != 0 ? groups : 1;
}

void ledger::assign_hops() {
  readers.resize(system.topics.size());
  for (std::size_t group = 0; const sagas::subscription& each : system.subscriptions) {
    readers[each.topic] |= std::uint64_t{1} << group++;
  }
  for (account& each : accounts) {
    const sagas::emission& sent = sagas::emission_for(each.id, system);
    each.topic = static_cast<std::uint16_t>(system.topic_of(sent));
    each.sender = static_cast<std::uint8_t>(sent.sender);
  }
}

std::uint32_t ledger::slot_of(message_id id) {
  const auto [slot, fresh] = slots_.try_emplace(id, static_cast<std::uint32_t>(accounts.size()));
  if (fresh) {
    accounts.push_back({.id = id, .business = id});
  }
  return slot->second;
}

void ledger::enter(std::uint32_t index) {
  const sim::event& what = history[index];
  const sim::event_kind& fact = what.kind->fact();
  const std::uint64_t group = std::uint64_t{1} << what.group;
  const auto own = [&]() -> account& { return accounts[slot_of(what.message)]; };
  if (fact == events::committed && !own().committed) {
    account& first = own();
    first.committed = true;
    first.key = what.key;
    first.business = what.other != message_id::none ? what.other : what.message;
    first.rank = index;
    first.key_rank = what.value > 0 ? what.value : index;
  } else if (fact == events::applied) {
    effects.push_back({index, slot_of(what.message)});
    own().applied |= group;
    groups |= group;
  } else if (fact == events::published) {
    publishes.push_back({index, slot_of(what.message)});
  } else if (fact == events::rolled_back) {
    own().committed = false;
    own().rolled_back = true;
  } else {
    enter_rarer(what);
  }
}

void ledger::enter_rarer(const sim::event& what) {
  const sim::event_kind& fact = what.kind->fact();
  const std::uint64_t group = std::uint64_t{1} << what.group;
  const auto own = [&]() -> account& { return accounts[slot_of(what.message)]; };

  if (fact == events::parked) {
    own().parked = true;
  } else if (fact == events::dead_lettered) {
    own().dead_lettered |= group;
    groups |= group;
  } else if (fact == events::letter_redriven) {
    own().dead_lettered &= ~group;
  } else if (fact == events::alerted) {
    own().alerted |= group;
  } else if (fact == events::ignored) {
    own().ignored |= group;
  } else if (fact == events::effect_lost) {
    take_back_effect(what);
  } else if (fact == events::pending) {
    own().pending = true;
  } else if (fact == events::pending_in_group) {
    own().pending_in |= group;
  } else if (fact == events::handler_failed || fact == events::refused) {
    own().failed = true;
  } else if (*what.kind == events::outdated) {
    own().outdated = true;
  } else if (fact == events::subscribed) {
    groups |= group;
  }
  calls_outside |= fact == events::calls_outside || fact == events::charged;
  has_states |= fact == events::moved || fact == events::action_wanted;
  ended |= fact == sim::events::end;
}

void ledger::take_back_effect(const sim::event& lost) {
  const std::uint32_t slot = slot_of(lost.message);
  const auto is_its = [&](const entry& each) {
    return each.account == slot && history[each.event].group == lost.group;
  };
  if (const auto last = std::find_if(effects.rbegin(), effects.rend(), is_its); last != effects.rend()) {
    effects.erase(std::next(last).base());
  }
  if (std::ranges::none_of(effects, is_its)) {
    accounts[slot].applied &= ~(std::uint64_t{1} << lost.group);
  }
}

}  // namespace outboxlab::model::outbox
