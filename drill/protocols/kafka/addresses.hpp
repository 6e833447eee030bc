#pragma once

#include <map>

#include "servers/kafka/frames.hpp"

namespace outboxlab::drill::kafka {

using namespace servers::kafka;
using servers::wire::big_endian;
using servers::wire::byte_reader;

/// What one program has been told of a cluster, over all its connections.
struct kafka_directory {
  /// For each broker's id, the port on loopback of the program's proxy to it.
  std::map<std::uint64_t, std::uint16_t> proxy_ports;
  /// By their ids, which newer calls give in their place.
  std::map<std::string, std::string> topic_names = {};
};

/// A client goes to whatever address a broker names. So this returns the reply, which `body` reads from after its
/// header, with the proxies' addresses for the brokers', and with no version on offer that the lab cannot read.
std::string redirected(std::string_view frame, kafka_api api, kafka_reader body, kafka_directory& known);

/// A reply to a produce or a fetch can name a new leader's address in its last tagged fields, where `body` has got to.
/// Without them, the client asks for metadata.
std::string without_last_tags(std::string_view frame, const kafka_reader& body);

}  // namespace outboxlab::drill::kafka
