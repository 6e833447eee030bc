#pragma once

#include "sim/search/experiment.hpp"
#include "sim/search/plan_queue.hpp"

namespace outboxlab::sim {

/// Lists plans in which a call outlives its caller. The call is still on its way when the caller crashes, and arrives
/// after the restart and after newer work. Random faults seldom cause this, because a waiting caller passes no point.
/// Lists no plans unless the bounds allow a delay and a crash together.
void list_orphaned_calls(const experiment& tried, plan_queue& into);

}  // namespace outboxlab::sim
