#include "drill/config/first_draft.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>

#include "drill/config/compose_file.hpp"
#include "drill/config/tables.hpp"
#include "drill/protocols/registry.hpp"

namespace outboxlab::drill {
namespace {

using files::toml_string;

std::string blank(const std::string& what) { return toml_string(fmt::format("{}: {}", blank_mark, what)); }

std::string toml_key(const std::string& name) { return is_plain_name(name) ? name : toml_string(name); }

// NOLINTNEXTLINE(misc-no-recursion): the values are nested only as deeply as the protocols make them
std::string toml_value(const toml::node& value) {
  if (const toml::array* list = value.as_array()) {
    std::vector<std::string> items;
    std::transform(list->begin(), list->end(), std::back_inserter(items), toml_value);
    return fmt::format("[{}]", fmt::join(items, ", "));
  }
  if (const toml::table* table = value.as_table()) {
    std::vector<std::string> items;
    for (const auto& [key, each] : *table) {
      items.push_back(toml_key(std::string(key.str())) + " = " + toml_value(each));
    }
    return fmt::format("{{ {} }}", fmt::join(items, ", "));
  }
  return value.is_string() ? toml_string(value.value_or("")) : std::to_string(value.value_or(0));
}

const protocol* protocol_of(const compose_service& service) {
  const auto found = std::ranges::find_if(
      protocols(), [&service](const protocol* each) { return std::ranges::count(each->images, service.image) > 0; });
  return found != protocols().end() ? *found : nullptr;
}

/// Whether a service only serves people, or another server, so that the application works without it.
bool is_needless(const compose_service& service) {
  const words parts{"zookeeper", "pgadmin", "adminer",    "-ui",    "kafdrop", "akhq",      "console",
                    "commander", "grafana", "prometheus", "jaeger", "zipkin",  "all-in-one"};
  return std::ranges::any_of(
      parts, [&service](std::string_view each) { return service.image.find(each) != std::string::npos; });
}

std::string published_line(const std::vector<int>& ports) {
  return ports.empty()
             ? ""
             : fmt::format("published = {}\n", ports.size() == 1 ? std::to_string(ports.front())
                                                                 : fmt::format("[{}]", fmt::join(ports, ", ")));
}

std::string port_lines(const compose_service& service) {
  std::vector<int> published;
  for (const auto& [inside, outside] : service.published) {
    published.insert(published.end(), inside == service.ports.front() ? 1 : 0, outside);
  }
  return service.ports.empty() ? "" : fmt::format("port = {}\n{}", service.ports.front(), published_line(published));
}

std::string env_lines(const compose_service& service, const std::string& table) {
  std::string text;
  for (const auto& [name, value] : service.variables) {
    text += value.empty() ? "" : fmt::format("{} = {}\n", toml_key(name), toml_string(value));
  }
  return text.empty() ? "" : fmt::format("[{}.{}.env]\n{}", table, toml_key(service.name), text);
}

std::string known_server(const compose_service& service, const protocol& kind) {
  std::string text = fmt::format("\n[servers.{}]\nkind = \"{}\"\n", toml_key(service.name), kind.kind);
  const toml::table keys = kind.keys_for(service);
  for (const auto& [key, value] : keys) {
    text += fmt::format("{} = {}\n", key.str(), toml_value(value));
  }
  // A server may have more listeners near its port, as Kafka has at 9094 or 29092. RabbitMQ's 15672 is not one of them.
  const int port = keys["port"].value_or(int{kind.usual_port});
  std::vector<int> published;
  for (const auto& [inside, outside] : service.published) {
    if (inside == port || (inside % 10'000 / 10 == port / 10 && inside != 10'000 + port)) {
      published.push_back(outside);
    }
  }
  return text + published_line(published);
}

/// The command for a service that the project builds. It is unknown if it uses paths that exist only in the container.
std::string command_of(const compose_service& service) {
  const bool has_container_path = service.command.starts_with('/') || service.command.find(" /") != std::string::npos;
  if (service.command.empty() || has_container_path || service.context.empty()) {
    return fmt::format("{}: the command that starts {} on this machine{}", blank_mark, service.name,
                       service.command.empty() ? "" : "; its container runs " + service.command);
  }
  const std::string folder = boost::trim_right_copy_if(service.context, boost::is_any_of("/"));
  return folder == "." ? service.command : fmt::format("cd {} && {}", shell_line({folder}), service.command);
}

std::string program_table(const compose_service& service, const char* table) {
  const bool lacks_port = service.ports.empty() && std::string_view(table) == "servers";
  return fmt::format("\n[{}.{}]\nrun = {}\n{}{}{}", table, toml_key(service.name), toml_string(command_of(service)),
                     lacks_port ? "port = " + blank("the port that it listens on") + "\n" : port_lines(service),
                     service.replicas > 1 ? fmt::format("count = {}\n", std::min(service.replicas, 8)) : "",
                     env_lines(service, table));
}

}  // namespace

std::string first_draft(const std::filesystem::path& folder) {
  std::string servers;
  std::string programs;
  std::vector<std::string> once;
  std::vector<std::string> left_out;
  for (const compose_service& each : read_compose_file(folder)) {
    if (const protocol* kind = each.runs_once ? nullptr : protocol_of(each)) {
      servers += known_server(each, *kind);
    } else if (each.runs_once) {
      once.push_back(each.name + (each.command.empty() ? "" : " (" + each.command + ")"));
    } else if (is_needless(each)) {
      left_out.push_back(sim::printable(each.name));
    } else {
      // A service with a ready image is a program too if the project's own files are mounted in it.
      const bool is_program = !each.context.empty() || (!each.volumes.empty() && !each.command.empty() &&
                                                        each.ports.size() <= 1 && !each.command.starts_with('-'));
      (is_program ? programs : servers) += program_table(each, is_program ? "programs" : "servers");
    }
  }
  std::string text = fmt::format(
      "# Save this file in the project's folder, and replace each \"{}\".\n"
      "# The programs run on this machine, not in containers. Put what they need first in `build`, such as build = "
      "\"npm ci\".\n"
      "title = {}\n",
      blank_mark, toml_string(weakly_canonical(absolute(folder) / "any").parent_path().filename().string()));
  if (!once.empty()) {
    text += fmt::format("setup = {}\n",
                        blank(fmt::format("the commands that do the work of {}", fmt::join(once, " and "))));
  }
  text += left_out.empty()
              ? ""
              : fmt::format("# Left out, as the application should not need them: {}.\n", fmt::join(left_out, ", "));
  text += servers.empty() ? "\n[servers]\n" : servers;
  text += programs.empty()
              ? fmt::format("\n[programs.app]\nrun = {}\n", blank("the command that starts your application"))
              : programs;
  return text + fmt::format("\n[send]\nrun = {}\n\n[observe]\nstate = [{}]\n",
                            blank("the command that runs your end-to-end test"),
                            blank("the tables that must end the same with and without faults, each as DATABASE.TABLE"));
}

}  // namespace outboxlab::drill
