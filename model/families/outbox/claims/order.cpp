// The claims key-order and global-order. They are the same rule, over one key or over all keys.

#include <boost/unordered/unordered_flat_map.hpp>

#include "model/families/outbox/claims/claims.hpp"

namespace outboxlab::model::outbox {
namespace {

constexpr sim::event_kind reordered{"reordered", "after {other}, though committed before it"};

/// Checks that effects follow commit order: 1,2,1 goes backwards; 1,1,2 and 1,3 do not. Skips uncommitted messages.
void never_backwards(const ledger& books, breaches& found, bool by_key) {
  const auto rank = by_key ? &ledger::account::key_rank : &ledger::account::rank;
  boost::unordered_flat_map<std::uint64_t, const ledger::account*> furthest;
  for (const auto& [index, slot] : books.effects) {
    const ledger::account& message = books.accounts[slot];
    if (!message.committed) {
      continue;
    }
    const std::uint16_t group = books.history[index].group;
    const ledger::account*& ahead = furthest[(by_key ? message.sequence() : 0) * ledger::most_groups + group];
    if (ahead != nullptr && ahead->*rank > message.*rank) {
      found.add({&reordered, message.id, message.key, 0, ahead->id, group}, index);
    } else {
      ahead = &message;
    }
  }
}

}  // namespace

void key_order(const ledger& books, breaches& found) { never_backwards(books, found, true); }

void global_order(const ledger& books, breaches& found) { never_backwards(books, found, false); }

}  // namespace outboxlab::model::outbox
