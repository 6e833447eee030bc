#pragma once

#include "drill/protocols/protocol.hpp"

namespace outboxlab::drill {

/// Every protocol, in the order of their roles.
const std::vector<const protocol*>& protocols();

/// Whether a call of this name publishes a message to a broker, or delivers one from a broker.
bool is_publish(std::string_view call);
bool is_delivery(std::string_view call);

}  // namespace outboxlab::drill
