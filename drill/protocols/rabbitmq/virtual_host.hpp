#pragma once

#include "drill/protocols/parts.hpp"
#include "drill/protocols/rabbitmq/codec.hpp"
#include "servers/rabbitmq/management_api.hpp"
#include "servers/rabbitmq/server.hpp"

namespace outboxlab::drill::rabbitmq {

/// Returns how programs reach a virtual host. `queues` must outlive the programs' proxies.
endpoint endpoint_of(const broker_login& server, const std::string& name, queue_book& queues,
                     const publisher& publish = {});

/// Opens a worker's virtual host, and declares in it the queues, exchanges and bindings that `setup` declared.
/// `own_server` is null if the worker shares its server.
std::unique_ptr<broker_part> open_virtual_host(const broker_login& server, const std::string& name,
                                               const known_queues& of_setup, const worker_clock& time,
                                               servers::rabbitmq_server* own_server);

}  // namespace outboxlab::drill::rabbitmq
