#include <boost/unordered/unordered_flat_map.hpp>

#include "model/families/outbox/claims/claims.hpp"

namespace outboxlab::model::outbox {
namespace {

constexpr sim::event_kind stale{"stale", "key {key} ends in the state of {other}, though {message} was committed last"};
constexpr sim::event_kind never_set{"stale", "key {key} never gets the state of {message}, its last commit"};

/// The last commit and the last effect of one key, for one group.
struct key_state {
  const ledger::account* last_commit = nullptr;
  message_id last_effect = message_id::none;
};

void judge_group(const ledger& books, std::uint16_t group, breaches& found) {
  const auto must_apply = [&](const ledger::account& each) {
    return each.committed && ((books.owing(each) & (each.applied | ~each.ignored)) >> group & 1) != 0;
  };
  boost::unordered_flat_map<std::uint64_t, key_state> keys;
  for (const ledger::account& each : books.accounts) {
    if (must_apply(each)) {
      const ledger::account*& last = keys[each.sequence()].last_commit;
      last = last == nullptr || last->key_rank < each.key_rank ? &each : last;
    }
  }
  for (const auto& [index, slot] : books.effects) {
    if (const ledger::account& message = books.accounts[slot]; books.history[index].group == group) {
      const ledger::account as_applied{.key = books.history[index].key, .sender = message.sender};
      keys[(message.committed ? message : as_applied).sequence()].last_effect = message.id;
    }
  }
  for (const ledger::account& each : books.accounts) {
    const key_state state = must_apply(each) ? keys[each.sequence()] : key_state{};
    if (state.last_commit == &each && state.last_effect != each.id) {
      found.add_if(books.ended, {state.last_effect != message_id::none ? &stale : &never_set, each.id, each.key, 0,
                                 state.last_effect, group});
    }
  }
}

}  // namespace

void latest_wins(const ledger& books, breaches& found) {
  for (std::uint64_t groups = books.groups; groups != 0; groups &= groups - 1) {
    judge_group(books, static_cast<std::uint16_t>(std::countr_zero(groups)), found);
  }
}

}  // namespace outboxlab::model::outbox
