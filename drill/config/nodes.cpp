#include "drill/config/nodes.hpp"

namespace outboxlab::drill {

node_table::node_table(const drill_file& file) {
  std::vector<program> all = file.programs;
  if (file.send.by == sending::way::run) {
    all.push_back({.name = sender_name,
                   .run = file.send.target,
                   .count = std::max<std::size_t>(3, file.script.requests.size()),
                   .is = program::purpose::workload});
  }
  all.push_back({.name = setup_name, .run = file.setup, .is = program::purpose::tool});
  for (const invariant& each : file.invariants) {
    if (each.command) {
      all.push_back({.name = program_of(each), .run = each.command, .is = program::purpose::tool});
    }
  }
  for (const program& each : all) {
    for (std::size_t copy = 1; copy <= each.count; ++copy) {
      copies.push_back(each);
      names.nodes.push_back(each.is == program::purpose::server ? each.name : each.name + "-" + std::to_string(copy));
    }
  }
  std::ranges::for_each(file.servers, [this](const server_choice& each) { names.nodes.push_back(each.settings.name); });
  names.nodes.emplace_back("lab");

  const auto first_with = [&](server_role role) {
    const auto found = std::ranges::find(file.servers, role, [](const server_choice& each) { return each.kind->role; });
    return of_server(static_cast<std::size_t>(found - file.servers.begin()));
  };
  broker = first_with(server_role::broker);
  external = first_with(server_role::external);
  lab = of_server(file.servers.size());
  std::ranges::for_each(file.databases,
                        [this](const declared_database& each) { databases.push_back(of_server(each.server)); });
  std::ranges::transform(file.observe.applied, std::back_inserter(names.groups), &located::text);
}

std::vector<std::size_t> node_table::copies_of(std::string_view name) const {
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < copies.size(); ++index) {
    found.insert(found.end(), copies[index].name == name ? 1 : 0, index);
  }
  return found;
}

}  // namespace outboxlab::drill
