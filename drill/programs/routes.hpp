#pragma once

#include "drill/config/nodes.hpp"

namespace outboxlab::drill {

/// Something that programs can call: a server, or a program with a port.
struct route {
  /// Its name and its fixed ports. The ports are empty if it has no fixed address.
  host address;
  /// Its node, or the node of its first copy.
  sim::node_id node;
  endpoint target;
  /// Whether programs get the usual variables for its kind, such as DATABASE_URL.
  bool is_only_of_its_kind = true;
  /// Its position in `drill_file::hosts`, and the ports of `localhost` that lead to it.
  std::size_t host_index = 0;
  std::vector<std::uint16_t> local_ports = {};
  /// For a program: the nodes of its copies.
  std::vector<std::size_t> copies = {};
  /// For a server that can be restarted: the worker's part of it.
  server_part* restartable = nullptr;
};

/// The routes of one run. `endpoints` has an entry for each of `drill_file::servers`, which is nullopt if the server
/// cannot be used. The first routes are in the same order, without those entries.
std::vector<route> routes_of(const drill_file& file, const node_table& nodes,
                             std::vector<std::optional<endpoint>> endpoints);

/// Makes a private network for each copy of a program.
std::vector<std::shared_ptr<private_network>> make_networks(const drill_file& file, const node_table& nodes);

}  // namespace outboxlab::drill
