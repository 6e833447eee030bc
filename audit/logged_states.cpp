#include "audit/logged_states.hpp"

#include <fmt/format.h>

#include "files/input/input_error.hpp"
#include "model/sagas/ids.hpp"

namespace outboxlab::audit {

void resolve_states(logged_history& log, const std::shared_ptr<const model::sagas::system>& whole) {
  std::vector<std::string> names;
  std::vector<model::sagas::state_set> states;
  for (std::size_t service = 0; service < whole->services.size(); ++service) {
    for (std::size_t state = 0; const std::string& each : whole->services[service].states) {
      names.push_back(whole->services[service].name + "." + each);
      states.push_back(model::sagas::state_set().with(service, sim::to_id<model::sagas::state_id>(state++)));
    }
  }
  std::map<std::int64_t, std::int64_t> resolved;
  for (std::size_t index = 0; index < log.events.size(); ++index) {
    sim::event& each = log.events[index];
    if (!each.is(facts::moved)) {
      continue;
    }
    const auto [known, fresh] = resolved.try_emplace(each.value);
    if (fresh) {
      const std::string& logged = log.states[static_cast<std::size_t>(each.value)];
      known->second =
          states[require_match("saga_state", logged, {names.begin(), names.end()}, log.place_of(log.lines[index]))]
              .packed;
    }
    each.value = known->second;
  }
  log.names.name_of_state = [whole](std::int64_t packed) { return name_of(model::sagas::state_set{packed}, *whole); };
}

}  // namespace outboxlab::audit
