#include "drill/programs/routes.hpp"

#include "drill/protocols/registry.hpp"

namespace outboxlab::drill {
namespace {

/// A host has its published ports on `localhost`, and also each of its own ports that no other host wants there.
std::vector<std::uint16_t> local_ports_of(const host& own, const std::vector<const host*>& all) {
  std::set<std::uint16_t> ports(own.published.begin(), own.published.end());
  for (const std::uint16_t port : own.ports) {
    const auto wants_it = [&](const host* other) {
      return other->name != own.name &&
             std::ranges::count(other->ports, port) + std::ranges::count(other->published, port) > 0;
    };
    if (std::ranges::none_of(all, wants_it)) {
      ports.insert(port);
    }
  }
  return {ports.begin(), ports.end()};
}

}  // namespace

std::vector<route> routes_of(const drill_file& file, const node_table& nodes,
                             std::vector<std::optional<endpoint>> endpoints) {
  std::vector<route> routes;
  for (std::size_t index = 0; index < endpoints.size(); ++index) {
    if (const server_choice& chosen = file.servers[index]; endpoints[index]) {
      routes.push_back({chosen.address, nodes.of_server(index), *std::move(endpoints[index]),
                        std::ranges::count(file.servers, chosen.kind, &server_choice::kind) == 1});
    }
  }
  for (const program& each : file.programs) {
    if (!each.address.ports.empty()) {
      const std::vector<std::size_t> copies = nodes.copies_of(each.name);
      routes.push_back({.address = each.address,
                        .node = sim::to_id<sim::node_id>(copies.front()),
                        .target = endpoint_of_service(each.name, each.is == program::purpose::server),
                        .copies = copies});
    }
  }
  const std::vector<const host*> hosts = file.hosts();
  for (route& each : routes) {
    each.host_index =
        static_cast<std::size_t>(std::ranges::find(hosts, each.address.name, &host::name) - hosts.begin());
    each.local_ports = local_ports_of(each.address, hosts);
  }
  return routes;
}

std::vector<std::shared_ptr<private_network>> make_networks(const drill_file& file, const node_table& nodes) {
  std::vector<std::string> names;
  std::ranges::transform(file.hosts(), std::back_inserter(names), &host::name);
  std::vector<std::shared_ptr<private_network>> networks;
  for (const program& each : nodes.copies) {
    networks.push_back(std::make_shared<private_network>(names, each.name));
  }
  return networks;
}

}  // namespace outboxlab::drill
