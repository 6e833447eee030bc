#include "model/outbox/claims/ledger.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include "model/outbox/events.hpp"

namespace outboxlab::model::outbox {

ledger::ledger(const sim::history& events) : history(events) {
  boost::unordered_flat_map<message_id, std::uint32_t> slots;
  const auto slot_of = [&](message_id id) {
    const auto [slot, fresh] = slots.try_emplace(id, static_cast<std::uint32_t>(accounts.size()));
    if (fresh) {
      accounts.push_back({.id = id, .business = id});
    }
    return slot->second;
  };
  constexpr std::size_t usual = 12;
  accounts.reserve(usual);
  effects.reserve(usual);
  publishes.reserve(usual);

  for (std::uint32_t index = 0; index < events.size(); ++index) {
    const sim::event& each = events[index];
    const sim::event_kind* fact = &each.kind->fact();
    const std::uint64_t group = std::uint64_t{1} << each.group;
    const auto own = [&]() -> account& { return accounts[slot_of(each.message)]; };
    if (fact == &events::committed) {
      account& first = own();
      if (!std::exchange(first.committed, true)) {
        first.key = each.key;
        first.business = each.other != message_id::none ? each.other : each.message;
        first.rank = index;
        first.key_rank = each.value > 0 ? each.value : index;
      }
    } else if (fact == &events::applied) {
      effects.push_back({index, slot_of(each.message)});
      accounts[effects.back().account].applied |= group;
      groups |= group;
    } else if (fact == &events::published) {
      publishes.push_back({index, slot_of(each.message)});
    } else if (fact == &events::rolled_back) {
      own().committed = false;
      own().rolled_back = true;
    } else if (fact == &events::parked) {
      own().parked = true;
    } else if (fact == &events::dead_lettered) {
      own().dead_lettered |= group;
      groups |= group;
    } else if (fact == &events::alerted) {
      own().alerted |= group;
    } else if (fact == &events::pending) {
      own().pending = true;
    } else if (fact == &events::pending_in_group) {
      own().pending_in |= group;
    } else if (fact == &events::subscribed) {
      groups |= group;
    }
    calls_outside |= fact == &events::calls_outside || fact == &events::charged;
    ended |= fact == &sim::events::end;
  }
  groups = groups != 0 ? groups : 1;
}

}  // namespace outboxlab::model::outbox
