#include "model/sagas/beliefs.hpp"

#include <fmt/format.h>

namespace outboxlab::model::sagas {
namespace {

bool is_done_rule(const rule& one) {
  return one.outside != outside_step::none && one.on_answer.value_or(answer::done) == answer::done;
}

bool sends_all_of(const rule& one, const rule& other) {
  return std::ranges::all_of(other.emits, [&one](std::size_t each) { return std::ranges::count(one.emits, each) > 0; });
}

/// Whether a rule sets the state that follows a successful `call`, and sends no other news in place of that success.
bool goes_on_as_if_done(const rule& fired, outside_step call, const service& owner) {
  return fired.set && std::ranges::any_of(owner.rules, [&](const rule& success) {
           return success.outside == call && is_done_rule(success) && success.set == fired.set &&
                  (sends_all_of(success, fired) || (!success.emits.empty() && sends_all_of(fired, success)));
         });
}

}  // namespace

belief belief_after(const rule& fired, belief before, const service& owner) {
  const bool changes_api = fired.outside == outside_step::act || fired.outside == outside_step::undo;
  const outside_step call = changes_api ? fired.outside : before.in_doubt;
  if ((changes_api && is_done_rule(fired)) || goes_on_as_if_done(fired, call, owner)) {
    return {call};
  }
  if (changes_api) {
    return {before.done, fired.on_answer == answer::unknown ? call : outside_step::none};
  }
  if (is_done_rule(fired)) {
    return {outside_step::act, before.in_doubt == outside_step::undo ? outside_step::undo : outside_step::none};
  }
  // An action that stood, and that the API no longer has, has been undone.
  if (fired.on_answer == answer::refused && before.done == outside_step::act) {
    return {outside_step::undo};
  }
  return before;
}

std::vector<std::set<outside_step>> beliefs_by_state(const service& owner) {
  std::set<std::pair<state_id, belief>> reached{{}};
  for (std::vector pending(reached.begin(), reached.end()); !pending.empty();) {
    const auto [state, held] = pending.back();
    pending.pop_back();
    for (const rule& each : owner.rules) {
      const std::pair next(each.set.value_or(state), belief_after(each, held, owner));
      if (each.fires_in(state) && reached.insert(next).second) {
        pending.push_back(next);
      }
    }
  }
  std::vector<std::set<outside_step>> beliefs(owner.states.size());
  for (const auto& [state, held] : reached) {
    beliefs[number(state)].insert(held.done);
  }
  return beliefs;
}

std::vector<std::string> mixed_outcomes(const system& whole) {
  std::vector<std::string> warnings;
  for (std::size_t index = 0; index < whole.services.size(); ++index) {
    const service& owner = whole.services[index];
    const std::vector<std::set<outside_step>> beliefs = beliefs_by_state(owner);
    const auto has_action = [&beliefs](state_id state) { return beliefs[number(state)].contains(outside_step::act); };
    for (const outcome& each : whole.outcomes) {
      const std::vector<state_id>& allowed = each.states[index];
      const auto with = std::ranges::find_if(allowed, has_action);
      const auto without = std::ranges::find_if_not(allowed, has_action);
      if (with != allowed.end() && without != allowed.end()) {
        warnings.push_back(fmt::format(
            R"({}: in this outcome, the outside action of {} stands in the state "{}", but not in "{}"; if it should )"
            R"(not stand, a rule lacks outside = "undo")",
            each.place, owner.name, owner.states[number(*with)], owner.states[number(*without)]));
      }
    }
  }
  return warnings;
}

}  // namespace outboxlab::model::sagas
