#pragma once

#include "live/runtime/vocabulary.hpp"
#include "model/families/outbox/family.hpp"
#include "scenarios/analysis/report.hpp"
#include "servers/process/addresses.hpp"

namespace outboxlab::live {

/// Runs the plan of a simulated run on real servers, and judges what happens there.
scenarios::replayed reproduce(const scenarios::scenario& subject, const scenarios::replayed& simulated,
                              const addresses& where, const progress& report);

}  // namespace outboxlab::live
