#pragma once

#include "model/families/family.hpp"
#include "model/families/outbox/own_actors.hpp"
#include "model/families/outbox/topology.hpp"

namespace outboxlab::model::outbox {

/// What the design could meet beyond its scenario's bounds.
hazards hazards_of(const topology& whole, const own_actors& own);

/// Lists the nodes that a failover and a deploy can target.
void list_victims(const topology& whole, design_model& into);

}  // namespace outboxlab::model::outbox
