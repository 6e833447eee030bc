#pragma once

#include "sim/search/experiment.hpp"
#include "sim/search/plan_queue.hpp"

namespace outboxlab::sim {

/// Lists plans in which a node stalls while it holds a message, and a server crashes during or after the stall. The
/// guided search would miss them: a stall alone often changes only timing, so it shows no new behaviour and gets no
/// second fault. But a stall outlasts every time-based guard, and leaves the node with data that a crashed server has
/// forgotten. Lists no plans unless the bounds allow a pause and a crash together.
void list_stalled_steps(const experiment& tried, plan_queue& into);

}  // namespace outboxlab::sim
