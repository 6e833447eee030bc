#include "sim/core/plan.hpp"

#include <algorithm>
#include <tuple>

namespace outboxlab::sim {

bool fits(const fault_kind& kind, const point* at) {
  if (kind.only_at != nullptr) {
    return same_point(at, kind.only_at);
  }
  if (kind.acts_on == fault_kind::victim::task) {
    return at != nullptr && at->where == point::place::step;
  }
  if (kind.acts_on != fault_kind::victim::traffic) {
    return true;
  }
  return at != nullptr && at->where != point::place::step && (&kind != &faults::duplicate || at->can_duplicate);
}

bool operator==(const fault& left, const fault& right) {
  const auto members = [](const fault& each) {
    return std::tie(each.kind, each.time, each.node, each.message, each.nth, each.target, each.length, each.scripted);
  };
  return same_point(left.at, right.at) && members(left) == members(right);
}

std::size_t plan::messages() const {
  std::size_t count = 0;
  for (const request& each : requests) {
    count += each.messages;
  }
  return count;
}

std::size_t plan::races() const {
  return static_cast<std::size_t>(std::ranges::count(faults, &faults::race, &fault::kind));
}

}  // namespace outboxlab::sim
