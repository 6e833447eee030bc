#pragma once

#include "sim/core/claim.hpp"

namespace outboxlab::drill {

/// The claims that every drill has: all claims of the outbox family, followed by the three below. A file's invariants
/// come after these.
const std::vector<sim::claim>& drill_claims();

/// The index of `drains`, the claim that every run ends. If a run does not end, the drill shrinks and saves its plan,
/// as for a violation. But the verdict is only inconclusive, because the system might have recovered later.
inline std::size_t drains_claim() { return drill_claims().size() - 3; }
inline std::size_t same_outcome_claim() { return drains_claim() + 1; }
inline std::size_t recovery_claim() { return drains_claim() + 2; }

inline sim::verdict verdict_on_finding(std::size_t claim) {
  return claim == drains_claim() ? sim::verdict::inconclusive : sim::verdict::violated;
}

/// A violation that is about the run as a whole. `cause` must be the same in every run that fails in the same way.
sim::judgement broken_by(const std::string& cause, const std::string& text);

/// The judgement of the claim `drains` for a run that has not drained. `why` gives the reason.
sim::judgement not_drained(const std::string& why);

}  // namespace outboxlab::drill
