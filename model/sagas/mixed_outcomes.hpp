#pragma once

#include "model/sagas/system.hpp"

namespace outboxlab::model::sagas {

/// Warns of outcomes that allow the same ending with and without the outside action. A forgotten `undo` has that
/// effect, and breaks no claim.
std::vector<std::string> mixed_outcomes(const system& whole);

}  // namespace outboxlab::model::sagas
