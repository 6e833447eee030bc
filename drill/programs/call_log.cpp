#include "drill/programs/call_log.hpp"

#include "sim/search/fault_space.hpp"

namespace outboxlab::drill {

void call_log::add(timed_event happened) {
  // Limit the number of events, as a program that retries without a pause would fill the memory.
  constexpr std::size_t most_events = 20'000;
  if (events.size() < most_events || happened.what.kind == &sim::events::fault) {
    events.push_back(std::move(happened));
  }
}

void call_log::add_sites(const call& what, const sim::site& place, site_facts known, message_set repeatable) {
  for_each_message(has_tokens_ ? what.messages : set_of(first_of(what.messages)), [&](sim::message_id about) {
    known.message = has_tokens_ ? about : sim::message_id::none;
    known.can_deliver_again = (repeatable & set_of(about)) != 0;
    known.nth = ++passes_[{place.at, known.message}];
    if (known.nth <= (has_tokens_ ? sim::deepest_occurrence : most_occurrences)) {
      add_site(what, {place.at, about, place.passer, place.server, {}, events.size()}, known);
    }
  });
}

void call_log::add_site(const call& what, const sim::site& place, site_facts known) {
  known.is_request = what.from == side::client;
  known.is_delivery = is_delivery(what.name);
  known.failures = what.failures;
  known.follows_change =
      !known.is_request && (!what.commits.empty() || what.is_poll || known.is_delivery || is_publish(what.name));
  known.is_first = known.is_first_at_server = known.is_last_at_server = true;
  for (std::size_t index = 0; index < sites.size(); ++index) {
    if (const sim::site& earlier = sites[index];
        earlier.message == place.message && on_wire(earlier.at).program == on_wire(place.at).program) {
      known.is_first = false;
      if (earlier.server == place.server) {
        known.is_first_at_server = facts[index].is_last_at_server = false;
      }
    }
  }
  sites.push_back(place);
  facts.push_back(known);
}

}  // namespace outboxlab::drill
