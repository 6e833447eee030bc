#pragma once

#include "model/families/family.hpp"
#include "model/families/outbox/layout.hpp"
#include "model/families/outbox/own_actors.hpp"

namespace outboxlab::model::outbox {

class servers;

/// Makes the servers of one run.
using server_factory = std::function<std::unique_ptr<servers>(sim::scheduler&, const design&, const layout&)>;

/// With no factory, the servers are simulated. Throws `bad_design`.
design_model model_of(design config, own_actors own = {}, server_factory make_servers = {});

const family& outbox_family();

}  // namespace outboxlab::model::outbox
