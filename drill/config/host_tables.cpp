// Reads [servers] and [programs].

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "drill/config/tables.hpp"
#include "drill/protocols/registry.hpp"
#include "files/input/overrides.hpp"

namespace outboxlab::drill {
namespace {

std::vector<std::uint16_t> ports_in(const entry* given) {
  std::vector<std::uint16_t> ports;
  for (const entry& each : given != nullptr ? given->items() : std::vector<entry>()) {
    if (const auto port = static_cast<std::uint16_t>(each.count(1, 65535)); std::ranges::count(ports, port) == 0) {
      ports.push_back(port);
    }
  }
  return ports;
}

host host_in(const entry& given, const keyed_table& table, std::uint16_t usual_port) {
  host found{given.path, ports_in(table["port"]), ports_in(table["published"]),
             table["port"] != nullptr ? table["port"]->where : given.where};
  if (found.ports.empty() && usual_port != 0) {
    found.ports = {usual_port};
  }
  if (found.ports.empty() && !found.published.empty()) {
    throw table["published"]->error("needs `port`, the port that the program itself listens on");
  }
  return found;
}

void require_new_name(const entry& given, const drill_file& file) {
  constexpr std::size_t most = 32;
  if (!is_plain_name(given.path) || given.path == sender_name || given.path == setup_name ||
      given.path == "localhost" || file.programs.size() + file.servers.size() >= most) {
    throw input_error(
        given.where,
        fmt::format(
            R"(there can be {} programs and servers, with names of letters, digits, "-" and "_", other than "{}", "{}" and "localhost")",
            most, sender_name, setup_name));
  }
  const auto is_same = [&given](const std::string& name) { return name == given.path; };
  if (std::ranges::any_of(file.programs, is_same, &program::name) ||
      std::ranges::any_of(file.servers, is_same, [](const server_choice& each) { return each.address.name; })) {
    throw input_error(given.where, fmt::format("\"{}\" is the name of both a server and a program", given.path));
  }
}

void add_program(const entry& given, drill_file& file) {
  const keyed_table table(given.table(), "[programs." + given.path + "]", {"run", "count", "env", "port", "published"});
  if (table["run"] == nullptr) {
    throw input_error(given.where, fmt::format("[programs.{}] needs `run`, the command that starts it", given.path));
  }
  const auto count = static_cast<std::size_t>(table["count"] != nullptr ? table["count"]->count(1, 8) : 1);
  file.programs.push_back(
      {given.path, located_in(table["run"]), count, texts_in(table["env"]), host_in(given, table, 0)});
  if (file.programs.back().address.ports.size() > 1) {
    throw table["port"]->error("must be one port: the one on which the other programs call this one");
  }
}

server_settings settings_in(const keyed_table& table, const protocol& kind, std::string name, const drill_file& file) {
  server_settings settings{.name = std::move(name), .is_declared = file.has_servers_table, .folder = file.folder};
  for (const std::string_view key : kind.keys) {
    if (const entry* given = table[key]) {
      settings.given.emplace(key, *given);
    }
  }
  settings.is_per_worker = settings.is_declared;
  return settings;
}

words declarable_kinds() {
  words kinds = names_of(protocols(), &protocol::kind);
  std::erase(kinds, "");
  return kinds;
}

void add_plain_server(const entry& given, drill_file& file) {
  const toml::table& keys = given.table();
  if (!keys.contains(files::spelling_in(keys, "run")) || !keys.contains(files::spelling_in(keys, "port"))) {
    throw input_error(given.where,
                      fmt::format("[servers.{}] needs a `kind` ({}), or else `run` and `port` for any other server",
                                  given.path, fmt::join(declarable_kinds(), ", ")));
  }
  const keyed_table table(keys, "[servers." + given.path + "]", {"run", "port", "published", "env"});
  file.programs.push_back({given.path, located_in(table["run"]), 1, texts_in(table["env"]), host_in(given, table, 0),
                           program::purpose::server});
  if (file.programs.back().address.ports.size() != 1) {
    throw table["port"]->error("must be one port");
  }
}

void add_server(const entry& given, drill_file& file) {
  const std::vector<entry> entries = files::entries_of(given.table());
  const auto named =
      std::ranges::find_if(entries, [](const entry& each) { return files::match(each.path, {"kind"}).has_value(); });
  if (named == entries.end()) {
    add_plain_server(given, file);
    return;
  }
  const words kinds = declarable_kinds();
  const protocol& kind =
      **std::ranges::find(protocols(), kinds[named->one_of("kind of server", kinds)], &protocol::kind);
  words keys{"kind", "port", "published"};
  keys.insert(keys.end(), kind.keys.begin(), kind.keys.end());
  const keyed_table table(given.table(), "[servers." + given.path + "]", keys);
  file.servers.push_back({&kind, settings_in(table, kind, given.path, file), host_in(given, table, kind.usual_port)});
}

/// Adds the servers that the file selects by a table such as [kafka]. Without [servers], it also adds each role's
/// default.
void add_undeclared_servers(const keyed_table& top, drill_file& file) {
  constexpr std::array role_names{"database", "broker", "external"};
  for (const protocol* each : protocols()) {
    const auto takes_its_place = [&](const protocol* other) {
      return other->role == each->role && top[other->table] != nullptr;
    };
    const entry* selected = top[each->table];
    if (selected != nullptr && file.has_servers_table && !each->kind.empty()) {
      throw input_error(selected->where,
                        fmt::format("with [servers], write this as [servers.{0}], with kind = \"{0}\"", each->kind));
    }
    if (selected != nullptr ||
        (each->is_default && !file.has_servers_table && std::ranges::none_of(protocols(), takes_its_place))) {
      const keyed_table table(table_or_none(selected), fmt::format("[{}]", each->table), each->keys);
      file.servers.push_back({each, settings_in(table, *each, role_names.at(sim::number(each->role)), file)});
    }
  }
}

void require_distinct_published_ports(const drill_file& file) {
  std::map<std::uint16_t, std::string> owners;
  for (const host* each : file.hosts()) {
    for (const std::uint16_t port : each->published) {
      if (const auto [owner, is_new] = owners.emplace(port, each->name); !is_new) {
        throw input_error(each->where,
                          fmt::format("{} and {} both publish the port {}", owner->second, each->name, port));
      }
    }
  }
}

void read_each(const entry* tables, drill_file& file, void (*add)(const entry&, drill_file&)) {
  files::mistakes found;
  for (const entry& each : files::entries_of(table_or_none(tables))) {
    found.attempt([&] {
      require_new_name(each, file);
      add(each, file);
    });
  }
  found.raise();
}

}  // namespace

void read_servers(const keyed_table& top, drill_file& file) {
  file.has_servers_table = top["servers"] != nullptr;
  read_each(top["servers"], file, add_server);
  // Put the brokers last, with the main one first among them.
  std::ranges::stable_sort(file.servers, {}, [](const server_choice& each) {
    return each.kind->role == server_role::broker ? std::ranges::find(protocols(), each.kind) : protocols().begin();
  });
  add_undeclared_servers(top, file);
  files::mistakes found;
  for (std::size_t index = 0; index < file.servers.size(); ++index) {
    found.attempt([&] {
      for (std::string& name : file.servers[index].kind->make_server(file.servers[index].settings)->databases()) {
        file.databases.push_back({std::move(name), index});
      }
    });
  }
  found.raise();
}

void read_programs(const keyed_table& top, drill_file& file) {
  if (table_or_none(top["programs"]).empty()) {
    throw input_error(file.name, "a drill file needs a table [programs.NAME] for each program to test");
  }
  read_each(top["programs"], file, add_program);
  require_distinct_published_ports(file);
}

}  // namespace outboxlab::drill
