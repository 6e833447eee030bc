#include <boost/unordered/unordered_flat_map.hpp>

#include "model/families/outbox/claims/claims.hpp"

namespace outboxlab::model::outbox {
namespace {

constexpr sim::event_kind stale{"stale", "key {key} ends in the state of {other}, though {message} was committed last"};
constexpr sim::event_kind never_set{"stale", "key {key} never gets the state of {message}, its last commit"};

boost::unordered_flat_map<key_id, const ledger::account*> last_commits(const ledger& books) {
  boost::unordered_flat_map<key_id, const ledger::account*> last_commit;
  for (const ledger::account& each : books.accounts) {
    if (each.committed) {
      const ledger::account*& last = last_commit[each.key];
      last = last == nullptr || last->key_rank < each.key_rank ? &each : last;
    }
  }
  return last_commit;
}

}  // namespace

sim::judgement latest_wins(const ledger& books) {
  auto last_commit = last_commits(books);
  const auto place_of = [](key_id key, std::size_t group) { return number(key) * ledger::most_groups + group; };
  boost::unordered_flat_map<std::uint64_t, message_id> last_effect;
  for (const auto& [index, slot] : books.effects) {
    const sim::event& effect = books.history[index];
    const ledger::account& message = books.accounts[slot];
    last_effect[place_of(message.committed ? message.key : effect.key, effect.group)] = message.id;
  }
  for (const ledger::account& each : books.accounts) {
    const bool is_last = each.committed && last_commit[each.key] == &each;
    for (std::uint64_t groups = is_last ? books.groups : 0; groups != 0; groups &= groups - 1) {
      const auto group = static_cast<std::uint16_t>(std::countr_zero(groups));
      if (const message_id state = last_effect[place_of(each.key, group)]; state != each.id) {
        return books.ended ? sim::judgement::broken(
                                 {state != message_id::none ? &stale : &never_set, each.id, each.key, 0, state, group})
                           : sim::judgement{sim::verdict::inconclusive};
      }
    }
  }
  return {};
}

}  // namespace outboxlab::model::outbox
