#pragma once

#include "sim/core/claim.hpp"

namespace outboxlab::drill {

/// The claims of the outbox family, and then `drains`.
const std::vector<sim::claim>& drill_claims();

/// The position of the claim that every run comes to an end. A run that does not is shrunk and saved like any finding,
/// but it is only inconclusive: the system might yet have recovered.
inline std::size_t drains_claim() { return drill_claims().size() - 1; }

inline sim::verdict verdict_on_finding(std::size_t claim) {
  return claim == drains_claim() ? sim::verdict::inconclusive : sim::verdict::violated;
}

/// The judgement of that claim on a run that has not drained, for the given reason.
sim::judgement not_drained(const std::string& why, sim::message_id about);

}  // namespace outboxlab::drill
