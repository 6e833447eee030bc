#include "model/families/outbox/claims/consistent.hpp"

#include <bitset>
#include <map>
#include <set>

#include "model/families/outbox/claims/claims.hpp"
#include "model/families/outbox/events.hpp"
#include "sim/core/labels.hpp"

namespace outboxlab::model::outbox {
namespace {

constexpr sim::event_kind no_outcome{"inconsistent", "{message} ends with {state}, which is no allowed outcome"};
constexpr sim::event_kind endless{"endless", "{message} never ends: its timeouts fire again and again"};

std::set<message_id> endless_requests(const sim::history& events) {
  std::map<message_id, std::size_t> timeouts;
  std::set<message_id> requests;
  for (const sim::event& each : events) {
    if (each.is(events::timed_out) && ++timeouts[each.message] > sagas::most_timeouts) {
      requests.insert(each.message);
    }
  }
  return requests;
}

/// The position of the event at which a request first re-enters a state. The story of an endless request ends there.
std::optional<std::size_t> first_return_to_a_state(const sim::history& events, message_id request) {
  std::set<std::int64_t> entered;
  for (std::size_t index = 0; index < events.size(); ++index) {
    if (const sim::event& each = events[index];
        each.is(events::moved) && each.message == request && !entered.insert(each.value).second) {
      return index;
    }
  }
  return std::nullopt;
}

/// The requests that have a committed message whose commit was not lost later.
std::set<message_id> requests_with_messages(const sim::history& events) {
  std::map<message_id, message_id> request_of;
  for (const sim::event& each : events) {
    if (each.is(events::committed) && each.other != each.message) {
      request_of[each.message] = each.other;
    } else if (each.is(events::rolled_back)) {
      request_of.erase(each.message);
    }
  }
  std::set<message_id> requests;
  std::ranges::for_each(request_of, [&requests](const auto& each) { requests.insert(each.second); });
  return requests;
}

/// The final states of each request. Omits a request that left no state and no message, for example after a rollback.
std::map<message_id, sagas::state_set> final_states(const sim::history& events, const sagas::system& whole) {
  sagas::state_set untouched;
  for (std::size_t service = 0; service < whole.services.size(); ++service) {
    untouched = untouched.with(service, sagas::state_id::none);
  }
  std::map<message_id, sagas::state_set> states;
  for (const sim::event& each : events) {
    if (each.is(events::moved)) {
      sagas::state_set& own = states.try_emplace(each.message, untouched).first->second;
      own = own.updated({each.value});
    }
  }
  std::erase_if(states, [untouched](const auto& each) { return each.second.packed == untouched.packed; });
  for (const message_id each : requests_with_messages(events)) {
    states.try_emplace(each, untouched);
  }
  return states;
}

using service_set = std::bitset<sagas::most_services>;

service_set gone_services(const sim::history& events) {
  service_set gone;
  for (const sim::event& each : events) {
    if (each.is(events::service_gone)) {
      gone.set(static_cast<std::size_t>(each.value));
    }
  }
  return gone;
}

/// A service that is gone may be in any state.
bool allows(const sagas::outcome& allowed, sagas::state_set states, service_set gone = {}) {
  std::size_t service = 0;
  return std::ranges::all_of(allowed.states, [&](const std::vector<sagas::state_id>& any_of) {
    const std::optional<sagas::state_id> own = states.of(service);
    return gone[service++] || any_of.empty() || std::ranges::count(any_of, own.value()) > 0;
  });
}

}  // namespace

void consistent(const ledger& books, breaches& found) {
  if (!books.system.has_rules()) {
    return;
  }
  const service_set gone = gone_services(books.history);
  const std::set<message_id> circling = endless_requests(books.history);
  for (const auto& ending : final_states(books.history, books.system)) {
    if (circling.contains(ending.first)) {
      found.add({&endless, ending.first}, first_return_to_a_state(books.history, ending.first));
    } else if (!books.system.outcomes.empty() && std::ranges::none_of(books.system.outcomes, [&](const auto& each) {
                 return allows(each, ending.second, gone);
               })) {
      found.add_if(books.ended, {&no_outcome, ending.first, {}, ending.second.packed});
      if (sim::violation& proof = found.first.proof; books.ended && proof.what.message == ending.first) {
        proof.how = sim::interned(name_of(ending.second, books.system));
      }
    }
  }
}

std::vector<std::size_t> outcomes_reached(const sim::history& events, const sagas::system& whole) {
  const auto endings = whole.outcomes.empty() ? std::map<message_id, sagas::state_set>() : final_states(events, whole);
  std::vector<std::size_t> reached;
  for (std::size_t index = 0; index < whole.outcomes.size(); ++index) {
    if (std::ranges::any_of(endings, [&](const auto& each) { return allows(whole.outcomes[index], each.second); })) {
      reached.push_back(index);
    }
  }
  return reached;
}

}  // namespace outboxlab::model::outbox
