#pragma once

#include "audit/logged_history.hpp"
#include "model/sagas/system.hpp"

namespace outboxlab::audit {

/// Turns the names of the states in a log into those of the system, as the claim `consistent` needs them. Throws
/// `input_error` for one that the system does not have.
void resolve_states(logged_history& log, const std::shared_ptr<const model::sagas::system>& whole);

}  // namespace outboxlab::audit
