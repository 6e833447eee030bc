#include "sim/core/plan.hpp"

namespace outboxlab::sim {

bool fits(const fault_kind& kind, const point* at) {
  if (kind.only_at != nullptr) {
    return at == kind.only_at;
  }
  if (kind.strikes != fault_kind::victim::traffic) {
    return true;
  }
  return at != nullptr && at->where != point::place::step && (&kind != &faults::duplicate || at->can_duplicate);
}

std::size_t plan::messages() const {
  std::size_t count = 0;
  for (const request& each : requests) {
    count += each.messages;
  }
  return count;
}

}  // namespace outboxlab::sim
