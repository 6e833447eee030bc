#pragma once

#include <vector>

#include "model/sagas/system.hpp"
#include "sim/core/backend.hpp"

namespace outboxlab::model::outbox {

// Silent kinds of event, by which a search can tell which rules and outcomes it has reached.
const sim::event_kind& rule_probe(std::size_t service, std::size_t rule);
const sim::event_kind& outcome_probe(std::size_t outcome);

/// A warning for each rule and outcome whose probe is not among those reached.
std::vector<std::string> unreached_parts_of(const sagas::system& whole, const sim::probe_set& reached);

}  // namespace outboxlab::model::outbox
