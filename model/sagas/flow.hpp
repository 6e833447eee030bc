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

  bool operator()(const rule& each) const {
    return each.message == message && each.after == after && each.fires_in(state);
  }
};

/// The largest number of rules that can match together with `one`, counting `one` itself.
std::size_t alternatives_to(const rule& one, const service& owner);

/// The types of message that some service sends, but that no rule handles.
std::vector<std::string_view> untaken_messages(const system& whole);

}  // namespace outboxlab::model::sagas
