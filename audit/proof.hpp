#pragma once

#include "audit/logged_history.hpp"
#include "sim/core/claim.hpp"

namespace outboxlab::audit {

/// The log lines about the messages of a violation, up to the line that breaks the claim.
std::string proof_of(const sim::violation& broken, const logged_history& log);

}  // namespace outboxlab::audit
