#pragma once

#include "model/families/outbox/family.hpp"
#include "scenarios/analysis/report.hpp"

namespace outboxlab::live {

/// Throws `input_error` for a design or a plan that real servers cannot run. The error lists each reason, and what to
/// use instead.
void require_runnable(const scenarios::scenario& subject, const scenarios::replayed& simulated);

/// The idle time that ends a run. If no message has passed a point for this long, no actor is still working on one.
sim::duration quiet_spell(const model::outbox::design& config);

}  // namespace outboxlab::live
