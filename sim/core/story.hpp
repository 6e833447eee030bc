#pragma once

#include "sim/core/claim.hpp"
#include "sim/core/labels.hpp"
#include "sim/core/plan.hpp"

namespace outboxlab::sim {

/// One event in words, without its node or time.
std::string describe(const event& what, const plan& planned, const labels& names);

/// What led to a violation, a line for each thing that a node did. Leaves out what played no part.
std::string story_of(const violation& broken, const history& events, const plan& planned, const labels& names);

/// Only its end: "consumer-1 applies m1 for the second time".
std::string sentence_of(const violation& broken, const history& events, const plan& planned, const labels& names);

/// All that happened.
std::string story_of(const history& events, const plan& planned, const labels& names);

}  // namespace outboxlab::sim
