#pragma once

#include "live/runtime/sequencer.hpp"
#include "sim/run/model.hpp"

namespace outboxlab::live {

/// The calls of the plan's simulated run, up to the run's last event, in the order in which the servers began them.
std::vector<sequenced_call> call_order_of(const sim::model& simulated, const sim::plan& planned);

}  // namespace outboxlab::live
