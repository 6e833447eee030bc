#pragma once

#include "sim/core/claim.hpp"

namespace outboxlab::drill {

/// The claims of the outbox family, and then `drains`.
const std::vector<sim::claim>& drill_claims();

/// The index of `drains`, the claim that every run comes to an end. A run that does not end is shrunk and saved like
/// any finding, but its verdict is only inconclusive: the system might still have recovered later.
inline std::size_t drains_claim() { return drill_claims().size() - 1; }

inline sim::verdict verdict_on_finding(std::size_t claim) {
  return claim == drains_claim() ? sim::verdict::inconclusive : sim::verdict::violated;
}

/// The judgement of the claim `drains` for a run that has not drained. `why` gives the reason.
sim::judgement not_drained(const std::string& why, sim::message_id about);

}  // namespace outboxlab::drill
