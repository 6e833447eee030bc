#pragma once

#include "audit/logged_history.hpp"
#include "model/sagas/system.hpp"

namespace outboxlab::audit {

/// Converts the state names in a log to the system's states, which the claim `consistent` needs. Throws `input_error`
/// for a state that the system does not have.
void resolve_states(logged_history& log, const std::shared_ptr<const model::sagas::system>& whole);

}  // namespace outboxlab::audit
