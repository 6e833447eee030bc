#pragma once

#include <vector>

#include "model/sagas/ids.hpp"
#include "sim/core/history.hpp"

namespace outboxlab::model::outbox {

/// The positions of the outcomes in which some request of the history ends.
std::vector<std::size_t> outcomes_reached(const sim::history& events, const sagas::system& whole);

}  // namespace outboxlab::model::outbox
