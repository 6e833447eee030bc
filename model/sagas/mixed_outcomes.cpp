#include "model/sagas/mixed_outcomes.hpp"

#include <fmt/format.h>

#include "model/sagas/beliefs.hpp"

namespace outboxlab::model::sagas {
namespace {

/// Whether one request could end in both outcomes, as far as the other services' states tell.
bool agree_apart_from(std::size_t service, const outcome& one, const outcome& other) {
  for (std::size_t index = 0; index < one.states.size(); ++index) {
    const std::vector<state_id>& own = one.states[index];
    if (index != service && !own.empty() && !other.states[index].empty() &&
        std::ranges::find_first_of(own, other.states[index]) == own.end()) {
      return false;
    }
  }
  return true;
}

/// Warns if the outside action stands in one of an outcome's states, and not in an ending that is otherwise the same.
std::optional<std::string> warning_about(const outcome& ending, std::size_t index,
                                         const std::vector<std::set<outside_step>>& beliefs, const system& whole) {
  const service& owner = whole.services[index];
  const auto has_action = [&beliefs](state_id state) { return beliefs[number(state)].contains(outside_step::act); };
  const auto lacks_action = [&](state_id state) {
    // A state that several outcomes list may well have the action in one of them, and not in another.
    const auto lists_it = [&](const outcome& each) { return std::ranges::count(each.states[index], state) > 0; };
    return !has_action(state) ||
           (beliefs[number(state)].size() > 1 && std::ranges::count_if(whole.outcomes, lists_it) == 1);
  };
  const auto with = std::ranges::find_if(ending.states[index], has_action);
  for (const outcome& other : whole.outcomes) {
    const auto without = std::ranges::find_if(other.states[index], lacks_action);
    if (with != ending.states[index].end() && without != other.states[index].end() &&
        agree_apart_from(index, ending, other)) {
      return fmt::format(R"({}: the outside action of {} can stand in the state "{}", but an ending that is otherwise )"
                         R"(the same has no action (in "{}"); if it should not stand, a rule lacks outside = "undo")",
                         ending.place, owner.name, owner.states[number(*with)], owner.states[number(*without)]);
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> mixed_outcomes(const system& whole) {
  std::vector<std::string> warnings;
  for (std::size_t index = 0; index < whole.services.size(); ++index) {
    const std::vector<std::set<outside_step>> beliefs = beliefs_by_state(whole.services[index]);
    for (const outcome& each : whole.outcomes) {
      if (std::optional<std::string> found = warning_about(each, index, beliefs, whole)) {
        warnings.push_back(*std::move(found));
      }
    }
  }
  return warnings;
}

}  // namespace outboxlab::model::sagas
