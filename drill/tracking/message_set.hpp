#pragma once

#include <bit>
#include <cstdint>

#include "sim/core/ids.hpp"

namespace outboxlab::drill {

/// A set of a run's messages, with one bit for each. The lowest bit is for the first message.
using message_set = std::uint32_t;

inline message_set set_of(sim::message_id only) { return message_set{1} << (number(only) - 1); }

/// The lowest message of a set that is not empty.
inline sim::message_id first_of(message_set messages) {
  return sim::to_id<sim::message_id>(1 + std::countr_zero(messages));
}

template <class Visit>
void for_each_message(message_set messages, Visit visit) {
  for (; messages != 0; messages &= messages - 1) {
    visit(first_of(messages));
  }
}

}  // namespace outboxlab::drill
