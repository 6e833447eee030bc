#pragma once

#include "drill/diagnosis/steps.hpp"
#include "sim/core/outcome.hpp"

namespace outboxlab::drill {

/// Names the known mistake that has led to a violation, from the run's calls and those of a run with no fault. If none
/// fits, or several do, the diagnosis has no rule, and only says where the run first departs from the usual one.
sim::diagnosis diagnose(std::string_view claim, const sim::violation& broken, const traces& run, const traces& usual);

/// What a diagnosis adds to the cause of a violation. It names no call and no kind of fault, so that it stays the same
/// over runs and unrelated edits.
std::string cause_by(const sim::diagnosis& found);

/// The first step of a run that a run with no fault does not make; null if there is none.
const step* first_departure(const traces& run, const traces& usual);

}  // namespace outboxlab::drill
