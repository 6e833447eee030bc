#pragma once

#include <string>
#include <vector>

namespace outboxlab::servers {

bool accepts_connections(const std::string& loopback_port);

/// Different ports on loopback, each free a moment ago.
std::vector<std::string> free_ports(std::size_t count);

}  // namespace outboxlab::servers
