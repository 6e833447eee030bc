#pragma once

#include "sim/core/claim.hpp"
#include "sim/core/labels.hpp"
#include "sim/core/plan.hpp"

namespace outboxlab::sim {

/// One event in words, without its node or time.
std::string describe(const event& what, const plan& planned, const labels& names);

/// The story of a violation: the events that led to it, as lines of text. Events that played no part are left out.
std::string story_of(const violation& broken, const history& events, const plan& planned, const labels& names);

/// The violation in one sentence: "consumer-1 applies m1 for the second time".
std::string sentence_of(const violation& broken, const history& events, const plan& planned, const labels& names);

/// The story of a whole run: every event that is not silent, as lines of text.
std::string story_of(const history& events, const plan& planned, const labels& names);

}  // namespace outboxlab::sim
