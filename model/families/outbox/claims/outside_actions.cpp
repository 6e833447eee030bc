// external-once and no-orphan-action: both compare the outside API's actions with the effects.

#include <boost/unordered/unordered_flat_map.hpp>

#include "model/families/outbox/claims/claims.hpp"
#include "model/families/outbox/events.hpp"

namespace outboxlab::model::outbox {
namespace {

constexpr sim::event_kind repeated{"repeated",
                                   "the outside API has acted {value} times for the request behind {message}"};
constexpr sim::event_kind missed{"missed", "{message} has taken effect, but the outside API has not acted on it"};
constexpr sim::event_kind orphan{"orphan", "the outside API has acted for {message}, which never takes effect"};

/// For each business request, the actions that have not been undone.
boost::unordered_flat_map<message_id, std::int64_t> standing_actions(const ledger& books) {
  boost::unordered_flat_map<message_id, std::int64_t> actions;
  for (const sim::event& each : books.history) {
    if (each.is(events::charged) || each.is(events::refunded)) {
      actions[each.other] += each.is(events::charged) ? 1 : -1;
    }
  }
  return actions;
}

}  // namespace

void external_once(const ledger& books, breaches& found) {
  if (!books.calls_outside) {
    return;
  }
  auto actions = standing_actions(books);
  for (const ledger::account& each : books.accounts) {
    const std::int64_t count = actions[each.business];
    // The first group is the one that calls outside.
    if (count > 1 || (count < 1 && (each.applied & 1) != 0)) {
      found.add_if(books.ended, {count > 1 ? &repeated : &missed, each.business, each.key, count});
    }
  }
}

void no_orphan_action(const ledger& books, breaches& found) {
  if (!books.calls_outside) {
    return;
  }
  auto actions = standing_actions(books);
  for (const ledger::account& each : books.accounts) {
    if ((each.applied & 1) != 0) {
      actions.erase(each.business);
    }
  }
  for (const sim::event& each : books.history) {
    if (each.is(events::charged) && actions[each.other] > 0) {
      found.add_if(books.ended, {&orphan, each.message});
    }
  }
}

}  // namespace outboxlab::model::outbox
