#pragma once

#include "model/sagas/system.hpp"

namespace outboxlab::model::sagas {

/// A request may lead to at most so many messages of one type, and so many in all.
inline constexpr std::size_t most_of_a_type = 16;
inline constexpr std::size_t most_for_a_request = 100;

/// A rule by which one request could pass those limits, as it does if rules set each other off in a circle. Null if
/// there is none.
const rule* runaway_rule(const system& whole);

/// The rules that a trigger can fire in a state: a type of message, a timeout of some length, or with neither, a start.
struct rule_filter {
  std::optional<std::size_t> message;
  duration after;
  state_id state;

  bool operator()(const rule& each) const {
    return each.message == message && each.after == after && each.fires_in(state);
  }
};

/// How many rules match at once with this one, at most, itself included.
std::size_t alternatives_to(const rule& one, const service& owner);

/// The types of message that are sent, and that no rule takes.
std::vector<std::string_view> untaken_messages(const system& whole);

}  // namespace outboxlab::model::sagas
