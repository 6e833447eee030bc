#pragma once

#include "drill/protocols/parts.hpp"
#include "drill/protocols/rabbitmq/codec.hpp"
#include "servers/rabbitmq/management_api.hpp"

namespace outboxlab::drill::rabbitmq {

/// How programs reach a virtual host. The book must outlive their proxies.
endpoint endpoint_of(const amqp_login& server, const std::string& name, queue_book& queues,
                     const publisher& publish = {});

/// A worker's virtual host, in which it repeats the declarations that `setup` has made.
std::unique_ptr<broker_part> open_virtual_host(const amqp_login& server, const std::string& name,
                                               const known_queues& of_setup);

}  // namespace outboxlab::drill::rabbitmq
