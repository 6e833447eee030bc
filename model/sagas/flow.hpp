#pragma once

#include "model/sagas/system.hpp"

namespace outboxlab::model::sagas {

/// The most messages that one request may lead to: of one type, and in all.
inline constexpr std::size_t most_of_a_type = 16;
inline constexpr std::size_t most_for_a_request = 100;

/// Finds a rule that lets one request exceed the limits on messages, for example in a cycle of rules that trigger each
/// other. Returns null if there is none.
const rule* runaway_rule(const system& whole);

/// Matches the rules that a trigger can fire in a state. The trigger is a type of message, a timeout of length `after`,
/// or, if neither is set, the start of a request.
struct rule_filter {
  std::optional<std::size_t> message;
  duration after;
  state_id state;
  /// The outside call that has been made for the trigger, and its answer. Before such a call, the rule for "done"
  /// stands for all rules that wait for it.
  std::optional<std::pair<outside_step, answer>> answered = {};

  bool operator()(const rule& each) const {
    const bool fits_answer = answered ? each.outside == answered->first && each.on_answer == answered->second
                                      : each.on_answer.value_or(answer::done) == answer::done;
    return each.message == message && each.after == after && each.fires_in(state) && fits_answer;
  }
};

/// The largest number of rules that can match together with `one`, counting `one` itself.
std::size_t alternatives_to(const rule& one, const service& owner);

/// What is wrong with a rule's `outside` and `answer`, in words; empty if nothing is.
std::string flaw_in_outside_call(const rule& one, const service& owner);

/// The types of message that some service sends, but that no rule handles.
std::vector<std::string_view> untaken_messages(const system& whole);

}  // namespace outboxlab::model::sagas
