#pragma once

#include "live/runtime/sequencer.hpp"
#include "model/families/outbox/family.hpp"

namespace outboxlab::live {

/// The calls of the plan's simulated run up to `until`, in the order in which its servers took them up.
std::vector<sequenced_call> call_order_of(const outbox_model& design, const sim::plan& planned, instant until);

}  // namespace outboxlab::live
