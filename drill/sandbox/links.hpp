#pragma once

#include <string>

// Configures the network devices of the calling thread's network namespace, through netlink. Each function throws
// `std::system_error` on failure.
namespace outboxlab::drill::links {

inline constexpr int loopback = 1;

/// Makes two devices that are joined as if by a cable. The device `far` is put in the namespace `far_namespace`.
void add_veth_pair(int near, int far, int far_namespace);
void bring_up(int device);
/// Gives a device an IPv4 address. On the loopback device, every address of the subnet then belongs to the namespace.
void add_address(int device, const std::string& address, int prefix_length);

}  // namespace outboxlab::drill::links
