#pragma once

#include "live/postgres/schema.hpp"
#include "live/runtime/channel.hpp"
#include "model/families/outbox/ports/inbox.hpp"
#include "model/families/outbox/ports/outbox.hpp"

/// The database ports on real PostgreSQL.
namespace outboxlab::live::postgres {

std::unique_ptr<service_connection> connect_service(const link& via, const schema& tables);
std::unique_ptr<relay_connection> connect_relay(const link& via, const schema& tables);
std::unique_ptr<consumer_connection> connect_consumer(const link& via, const schema& tables, const design& config,
                                                      std::uint16_t group);

}  // namespace outboxlab::live::postgres
