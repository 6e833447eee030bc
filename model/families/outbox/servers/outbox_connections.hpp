#pragma once

#include "model/families/outbox/design.hpp"
#include "model/families/outbox/operations.hpp"
#include "model/families/outbox/servers/outbox_store.hpp"

namespace outboxlab::model::outbox {

std::unique_ptr<service_connection> connect_service(sim::node& from, outbox_store& to, const cost_config& costs);
std::unique_ptr<service_connection> connect_service(database::client& shared, outbox_store& to);
std::unique_ptr<relay_connection> connect_relay(sim::node& from, outbox_store& to, const cost_config& costs);

}  // namespace outboxlab::model::outbox
