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

/// Replaces each broker's address in a reply with its proxy's address, so that the client cannot bypass the proxies.
/// Also hides the API versions that the lab cannot read. `body` must be positioned just after the reply's header.
std::string redirected(std::string_view frame, kafka_api api, kafka_reader body, kafka_directory& known);

/// Removes the last tagged fields from a Produce or Fetch reply, because they may hold a new leader's real address. The
/// client then asks for metadata instead. `body` must be positioned at those fields.
std::string without_last_tags(std::string_view frame, const kafka_reader& body);

}  // namespace outboxlab::drill::kafka
