#pragma once

#include "live/addresses.hpp"
#include "live/vocabulary.hpp"
#include "model/outbox/family.hpp"
#include "scenarios/report.hpp"

namespace outboxlab::live {

/// Runs the plan of a simulated run on real servers, and judges what happens there.
scenarios::replayed reproduce(const scenarios::scenario& of, const outbox_model& design,
                              const scenarios::replayed& simulated, const addresses& where, const progress& report);

}  // namespace outboxlab::live
