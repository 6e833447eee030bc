#pragma once

#include <optional>
#include <string>

#include "sim/core/plan.hpp"
#include "sim/run/model.hpp"

namespace outboxlab::sim {

/// Runs a plan twice: as the simulator does, and with `host::idle` as a plain sleep, which takes no loop at its word.
/// Returns the first thing that happens in only one of the runs, in words. The plain run cannot tell when it is over,
/// so it stops after `tasks` tasks, and the runs are compared up to there, or to the end of the first pause.
std::optional<std::string> what_skipping_changes(const model& subject, const plan& planned,
                                                 std::uint64_t tasks = 20'000);

}  // namespace outboxlab::sim
