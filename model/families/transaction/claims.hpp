#pragma once

#include "model/families/transaction/ledger.hpp"
#include "sim/core/claim.hpp"

namespace outboxlab::model::transaction {

/// A claim, and how to judge it.
struct rule {
  sim::claim what;
  sim::judgement (*judge)(const ledger&);
};

sim::judgement judge_atomic(const ledger& books);
sim::judgement judge_terminates(const ledger& books);
sim::judgement judge_non_blocking(const ledger& books);
sim::judgement judge_at_least_once(const ledger& books);
sim::judgement judge_no_phantom(const ledger& books);
sim::judgement judge_effect_once(const ledger& books);

inline constexpr rule atomic{{"atomic", "no part commits while another aborts or is left undone"}, judge_atomic};
inline constexpr rule terminates{{"terminates", "once faults end, nothing stays in doubt, locked or reserved"},
                                 judge_terminates};
inline constexpr rule non_blocking{{"non-blocking", "live participants decide while the coordinator is still down"},
                                   judge_non_blocking};
inline constexpr rule at_least_once{{"at-least-once", "every committed transaction takes effect in every part"},
                                    judge_at_least_once};
inline constexpr rule no_phantom{{"no-phantom", "nothing takes effect for a transaction that did not commit"},
                                 judge_no_phantom};
inline constexpr rule effect_once{{"effect-once", "no part of a transaction takes effect twice"}, judge_effect_once};

}  // namespace outboxlab::model::transaction
