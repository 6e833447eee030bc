#pragma once

#include "live/postgres/schema.hpp"
#include "live/runtime/node.hpp"
#include "model/families/outbox/ports/inbox.hpp"
#include "model/families/outbox/ports/outbox.hpp"

/// The database ports on real PostgreSQL.
namespace outboxlab::live::postgres {

std::unique_ptr<service_connection> connect_service(life& from, node& to, const schema& tables, const design& config);
std::unique_ptr<relay_connection> connect_relay(life& from, node& to, const schema& tables, const design& config);
std::unique_ptr<consumer_connection> connect_consumer(life& from, node& to, const schema& tables, const design& config,
                                                      std::uint16_t group);

}  // namespace outboxlab::live::postgres
