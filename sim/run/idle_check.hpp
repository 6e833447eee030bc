#pragma once

#include <optional>
#include <string>

#include "sim/core/plan.hpp"
#include "sim/run/model.hpp"

namespace outboxlab::sim {

/// Checks that actors use `host::idle` correctly. Runs a plan twice: once skipping idle turns, and once with `idle` as
/// a plain sleep. Returns the first difference, in words. The second run cannot tell when it is over, so it stops after
/// `tasks` tasks; the runs are compared up to there, or to the end of the first pause.
std::optional<std::string> what_skipping_changes(const model& subject, const plan& planned,
                                                 std::uint64_t tasks = 20'000);

}  // namespace outboxlab::sim
