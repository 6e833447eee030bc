#pragma once

#include <map>

#include "servers/kafka/frames.hpp"

namespace outboxlab::drill::kafka {

using namespace servers::kafka;
using servers::wire::big_endian;
using servers::wire::byte_reader;

/// What one program has learned about a cluster, over all its connections.
struct kafka_directory {
  /// For each broker's id, the port on loopback of the program's proxy to it.
  std::map<std::uint64_t, std::uint16_t> proxy_ports;
  /// The topics' names by topic id. Newer versions of the calls send the id instead of the name.
  std::map<std::string, std::string> topic_names = {};
};

/// Returns a reply with each broker's address replaced by its proxy's, so that the client cannot bypass the proxies. It
/// also hides API versions that the lab cannot read. `body` must stand just after the reply's header.
std::string redirected(std::string_view frame, kafka_api api, kafka_reader body, kafka_directory& known);

/// Removes the last tagged fields, at which `body` must stand, from a Produce or Fetch reply. They may hold a new
/// leader's real address. Without them, the client asks for metadata instead.
std::string without_last_tags(std::string_view frame, const kafka_reader& body);

}  // namespace outboxlab::drill::kafka
