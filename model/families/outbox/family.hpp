#pragma once

#include "model/families/family.hpp"
#include "model/families/outbox/own_actors.hpp"
#include "model/families/outbox/topology.hpp"

namespace outboxlab::model::outbox {

class server_ports;

/// Makes the servers of one run.
using server_factory = std::function<std::unique_ptr<server_ports>(sim::scheduler&, const topology&)>;

/// Builds the runnable model of a topology. Without `make_servers`, the servers are simulated.
design_model model_of(topology placed, own_actors own = {}, server_factory make_servers = {});

const family& outbox_family();

/// Compares by name, because a system, or a scenario with a user's actors, has its own copy of the family.
inline bool is_outbox(const family& one) { return one.name == outbox_family().name; }

/// The settings of one service of a system, with their paths in the scenario.
std::vector<setting> settings_of_service(const sagas::system& whole, std::size_t service);

}  // namespace outboxlab::model::outbox
