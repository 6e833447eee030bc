#include "drill/programs/program_links.hpp"

#include <boost/algorithm/string.hpp>

namespace outboxlab::drill {

program_links::program_links(const setting& shared, const program& caller, const private_network* network,
                             tracker& messages, traffic_notes& notes)
    : network_(network) {
  for (const route& way : shared.routes) {
    if (way.address.name == caller.name) {
      continue;
    }
    link& opened = links_.emplace_back(link{&way});
    open_proxies(shared, opened);
    opened.port = opened.proxies.front()->port();
    if (network != nullptr && !way.address.ports.empty()) {
      listen_at_fixed_addresses(opened, caller);
    }
    program_link ends{{}, messages, notes, opened.host, opened.port, !caller.runs_once()};
    std::ranges::transform(opened.proxies, std::back_inserter(ends.proxy_ports), &proxy::port);
    opened.attached = way.target.attach(ends);
  }
}

void program_links::open_proxies(const setting& shared, link& opened) const {
  const route& way = *opened.way;
  proxy_hooks hooks = shared.hooks_for(way);
  hooks.make_codec = [&opened] { return opened.attached.make_codec(); };
  const socket_maker inside =
      network_ != nullptr ? std::bind_front(&private_network::socket_inside, network_) : socket_maker();
  if (!way.copies.empty()) {
    opened.proxies.push_back(
        std::make_unique<proxy>(shared.io, std::bind_front(shared.copy_for, std::cref(way)), hooks, inside));
  }
  for (const server_address& address : way.target.addresses) {
    opened.proxies.push_back(std::make_unique<proxy>(
        shared.io, [address] { return destination{address}; }, hooks, inside));
  }
}

void program_links::listen_at_fixed_addresses(link& opened, const program& caller) const {
  const route& way = *opened.way;
  proxy& first = *opened.proxies.front();
  for (const std::uint16_t port : way.address.ports) {
    first.listen({asio::ip::make_address(private_network::address_of(way.host_index)), port},
                 std::bind_front(&private_network::socket_outside, network_));
  }
  for (const std::uint16_t port : way.local_ports) {
    if (std::ranges::count(caller.address.ports, port) == 0) {
      first.listen({asio::ip::address_v4::loopback(), port},
                   std::bind_front(&private_network::socket_inside, network_));
    }
  }
  opened.host = way.address.name;
  opened.port = way.address.ports.front();
}

void program_links::add_addresses(environment& variables) const {
  if (network_ != nullptr) {
    // A private network has no way out, so a web proxy could not be reached.
    std::erase_if(variables, [](const auto& each) { return boost::iends_with(each.first, "_proxy"); });
  }
  for (const link& each : links_) {
    std::ranges::for_each(each.attached.unset, [&variables](const std::string& name) { variables.erase(name); });
    for (const auto& [name, value] : each.attached.variables) {
      if (each.way->is_only_of_its_kind) {
        variables[name] = value;
      } else {
        variables.erase(name);
      }
    }
  }
  for (const link& each : links_) {
    if (const std::string prefix = boost::to_upper_copy(boost::replace_all_copy(each.way->address.name, "-", "_"));
        !prefix.empty()) {
      variables[prefix + "_HOST"] = each.host;
      variables[prefix + "_PORT"] = std::to_string(each.port);
      variables[prefix + "_URL"] = each.attached.url;
    }
  }
}

std::vector<proxy*> program_links::proxies_for(const route& way) const {
  std::vector<proxy*> found;
  if (const auto own = std::ranges::find(links_, &way, &link::way); own != links_.end()) {
    std::ranges::transform(own->proxies, std::back_inserter(found), [](const auto& each) { return each.get(); });
  }
  return found;
}

std::vector<proxy*> program_links::all_proxies() const {
  std::vector<proxy*> found;
  std::ranges::for_each(
      links_, [&](const link& each) { std::ranges::copy(proxies_for(*each.way), std::back_inserter(found)); });
  return found;
}

}  // namespace outboxlab::drill
