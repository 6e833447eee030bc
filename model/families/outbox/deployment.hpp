#pragma once

#include "model/families/outbox/own_actors.hpp"
#include "model/families/outbox/ports/servers.hpp"
#include "model/families/outbox/topology.hpp"
#include "sim/run/model.hpp"

namespace outboxlab::model::outbox {

/// Puts a design's actors on their nodes, and connects them to servers, simulated or real.
/// The topology and the user's actors must outlive the result.
std::unique_ptr<sim::deployment> deploy(sim::scheduler& scheduler, std::unique_ptr<server_ports> backing,
                                        const topology& whole, const own_actors& own);

}  // namespace outboxlab::model::outbox
