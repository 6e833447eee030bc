// The claims external-once and no-orphan-action. Both compare the outside API's actions with the effects.

#include <boost/unordered/unordered_flat_map.hpp>

#include "model/families/outbox/claims/claims.hpp"
#include "model/families/outbox/events.hpp"

namespace outboxlab::model::outbox {
namespace {

constexpr sim::event_kind repeated{"repeated",
                                   "the outside API has acted {value} times for the request behind {message}"};
constexpr sim::event_kind repeated_for_request{"repeated", "the outside API has acted {value} times for {message}"};
constexpr sim::event_kind missed{"missed", "{message} has taken effect, but the outside API has not acted on it"};
constexpr sim::event_kind orphan{"orphan", "the outside API has acted for {message}, which never takes effect"};
constexpr sim::event_kind not_done{"missed",
                                   "the state of {message} says that the outside API has acted, but it has not"};
constexpr sim::event_kind not_undone{"not-undone", "the outside action for {message} is never undone"};
constexpr sim::event_kind undone_twice{"undone-twice", "the outside action for {message} is undone more than once"};
constexpr sim::event_kind unwanted{"orphan", "the outside API has acted for {message}, and no state says so"};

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

/// For each outside action of a system, the last event that says whether the action is wanted.
boost::unordered_flat_map<message_id, const sim::event_kind*> wishes_in(const ledger& books) {
  boost::unordered_flat_map<message_id, const sim::event_kind*> wishes;
  for (const sim::event& each : books.history) {
    if (each.is(events::action_wanted) || each.is(events::action_revoked) || each.is(events::action_unwanted)) {
      wishes[each.other] = each.kind;
    }
  }
  return wishes;
}

void actions_follow_states(const ledger& books, breaches& found) {
  auto actions = standing_actions(books);
  auto wishes = wishes_in(books);
  for (const sim::event& each : books.history) {
    if (!each.is(events::charged) && !each.is(events::action_wanted)) {
      continue;
    }
    const std::int64_t count = actions[each.other];
    const sim::event_kind* wish = wishes[each.other];
    if (count < 0 || count > 1) {
      found.add_if(books.ended, {count > 1 ? &repeated_for_request : &undone_twice, each.other, {}, count});
    } else if (wish == (count == 0 ? &events::action_wanted : &events::action_revoked)) {
      found.add_if(books.ended, {count == 0 ? &not_done : &not_undone, each.other});
    }
  }
}

}  // namespace

void external_once(const ledger& books, breaches& found) {
  if (!books.calls_outside) {
    return;
  }
  if (books.has_states) {
    actions_follow_states(books, found);
    return;
  }
  auto actions = standing_actions(books);
  for (const ledger::account& each : books.accounts) {
    const std::int64_t count = actions[each.business];
    // Only the first consumer group (bit 0) calls the outside API.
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
    if ((each.applied & 1) != 0 && !books.has_states) {
      actions.erase(each.business);
    }
  }
  for (const auto& [action, wish] : wishes_in(books)) {
    if (*wish == events::action_wanted) {
      actions.erase(action);
    }
  }
  for (const sim::event& each : books.history) {
    if (each.is(events::charged) && actions[each.other] > 0) {
      found.add_if(books.ended,
                   books.has_states ? sim::event{&unwanted, each.other} : sim::event{&orphan, each.message});
    }
  }
}

}  // namespace outboxlab::model::outbox
