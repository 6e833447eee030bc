#pragma once

#include "drill/protocols/parts.hpp"
#include "drill/protocols/rabbitmq/codec.hpp"
#include "servers/rabbitmq/management_api.hpp"

namespace outboxlab::drill::rabbitmq {

/// Returns how programs reach a virtual host. `queues` must outlive the programs' proxies.
endpoint endpoint_of(const broker_login& server, const std::string& name, queue_book& queues,
                     const publisher& publish = {});

/// Opens a worker's virtual host, and declares in it the queues, exchanges and bindings that `setup` declared.
std::unique_ptr<broker_part> open_virtual_host(const broker_login& server, const std::string& name,
                                               const known_queues& of_setup);

}  // namespace outboxlab::drill::rabbitmq
