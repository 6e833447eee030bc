#include "model/sagas/beliefs.hpp"

namespace outboxlab::model::sagas {
namespace {

bool is_done_rule(const rule& one) {
  return one.outside != outside_step::none && one.on_answer.value_or(answer::done) == answer::done;
}

bool sends_all_of(const rule& one, const rule& other) {
  return std::ranges::all_of(other.emits, [&one](std::size_t each) { return std::ranges::count(one.emits, each) > 0; });
}

/// Whether a rule sets the state of a success, and sends no other news in place of that success.
bool sets_state_of(const rule& success, const rule& fired) {
  return fired.set && fired.set == success.set &&
         (sends_all_of(success, fired) || (!success.emits.empty() && sends_all_of(fired, success)));
}

/// The rules for a call that is done, and the timeouts that carry on from them with no further call.
std::vector<const rule*> successes_of(outside_step call, const service& owner) {
  std::vector<const rule*> found;
  for (const rule& each : owner.rules) {
    found.insert(found.end(), each.outside == call && is_done_rule(each) ? 1 : 0, &each);
  }
  for (std::size_t index = 0; index < found.size(); ++index) {
    const std::optional<state_id> reached = found[index]->set;
    for (const rule& each : owner.rules) {
      const bool carries_on =
          reached && each.after > duration{} && each.outside == outside_step::none && each.fires_in(*reached);
      found.insert(found.end(), carries_on && std::ranges::count(found, &each) == 0 ? 1 : 0, &each);
    }
  }
  return found;
}

/// Whether a rule takes a call for done, although the API has refused it or has not answered. A refusal may well share
/// a message, or a later state, with a success. So a rule that goes on as after a refusal counts only if it sets the
/// very state that "done" sets.
bool goes_on_as_if_done(const rule& fired, outside_step call, const service& owner) {
  const bool is_like_refusal = std::ranges::any_of(owner.rules, [&](const rule& each) {
    return each.outside == call && each.on_answer == answer::refused && each.set == fired.set &&
           each.emits == fired.emits;
  });
  return std::ranges::any_of(successes_of(call, owner), [&](const rule* success) {
    if (is_like_refusal) {
      return is_done_rule(*success) && sets_state_of(*success, fired);
    }
    return sets_state_of(*success, fired) || (!success->emits.empty() && sends_all_of(fired, *success));
  });
}

}  // namespace

belief belief_after(const rule& fired, belief before, const service& owner) {
  const bool changes_api = fired.outside == outside_step::act || fired.outside == outside_step::undo;
  const outside_step call = changes_api ? fired.outside : before.in_doubt;
  if ((changes_api && is_done_rule(fired)) || (call != outside_step::none && goes_on_as_if_done(fired, call, owner))) {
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
      // A rule with no `when` could fire a second time, but a refusal of what already stands is no usual path.
      const bool refuses_what_stands =
          held.done == outside_step::act && each.outside == outside_step::act && each.on_answer == answer::refused;
      if (each.fires_in(state) && !refuses_what_stands && reached.insert(next).second) {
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

}  // namespace outboxlab::model::sagas
