#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace outboxlab::servers {

bool accepts_connections(const std::string& loopback_port);

/// Whether no server listens on this port of loopback. It finds that out without connecting.
bool is_free_port(std::uint16_t port);

/// Returns `count` different loopback ports. Each was free when it was checked, but none is reserved.
std::vector<std::string> free_ports(std::size_t count);

}  // namespace outboxlab::servers
