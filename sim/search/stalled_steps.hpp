#pragma once

#include "sim/search/experiment.hpp"
#include "sim/search/plan_queue.hpp"

namespace outboxlab::sim {

/// Lists plans in which a node stalls with a message in hand, and a server crashes during the stall or after it. A
/// stall alone often changes only times, and so shows no new behaviour that would earn it a second fault. Yet it
/// outlasts every guard that counts on time, and leaves the node with what a crashed server has forgotten. Lists none
/// unless the bounds allow a pause and a crash together.
void list_stalled_steps(const experiment& tried, plan_queue& into);

}  // namespace outboxlab::sim
