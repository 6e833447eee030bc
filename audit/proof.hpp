#pragma once

#include "audit/logged_history.hpp"
#include "sim/core/claim.hpp"

namespace outboxlab::audit {

/// The lines about the messages concerned, up to the one that breaks the claim.
std::string proof_of(const sim::violation& broken, const logged_history& log);

}  // namespace outboxlab::audit
