#pragma once

#include "model/families/outbox/servers/inbox_store.hpp"
#include "model/families/outbox/servers/outbox_store.hpp"
#include "model/families/outbox/servers/state_store.hpp"

namespace outboxlab::model::outbox {

/// Connects to a service's inbox, states and outbox, which must be in one database. `group` is empty for a node that
/// takes requests.
std::unique_ptr<saga_connection> connect_saga(sim::node& from, inbox_store& inbox, state_store& states,
                                              outbox_store& outbox, const cost_config& costs,
                                              std::optional<std::uint16_t> group);

}  // namespace outboxlab::model::outbox
