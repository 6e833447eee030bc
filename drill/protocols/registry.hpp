#pragma once

#include "drill/protocols/protocol.hpp"

namespace outboxlab::drill {

/// Every protocol, in the order of their roles. If a file has several brokers, `send.publish` and `observe.queue` use
/// the one that comes first here.
const std::vector<const protocol*>& protocols();

/// Returns how programs reach another program, or a server that the drill file starts with `run`. Its addresses are
/// left for the caller to fill in.
endpoint endpoint_of_service(const std::string& name, bool is_server);

/// Whether a call of this name publishes a message to a broker, or delivers one from a broker.
bool is_publish(std::string_view call);
bool is_delivery(std::string_view call);
/// Whether a call of this name goes to another program, or to a server that the drill file starts with `run`.
bool is_service_call(std::string_view call);
/// Whether a call's name shows its protocol, as "redis SET stock" and "GET http://orders/" do. It is then not SQL.
bool names_its_protocol(std::string_view call);

}  // namespace outboxlab::drill
