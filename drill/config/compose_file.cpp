#include "drill/config/compose_file.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <boost/algorithm/string.hpp>
#include <nlohmann/json.hpp>
#include <regex>

#include "files/input/reading.hpp"

namespace outboxlab::drill {
namespace {

namespace fs = std::filesystem;
using servers::environment;
using yaml_map = std::vector<std::pair<std::string, YAML::Node>>;

std::vector<std::string> lines_in(const fs::path& file) {
  std::string text = is_regular_file(file) ? files::read_file(file, files::largest_file) : "";
  boost::erase_all(text, "\r");
  boost::replace_all(text, "\\\n", " ");
  std::vector<std::string> lines;
  return boost::split(lines, text, boost::is_any_of("\n"));
}

environment variables_in(const fs::path& env_file) {
  static const std::regex line(R"re(\s*(?:export\s+)?([\w.]+)\s*=\s*(?:"(.*)"|'(.*)'|(.*?))\s*(?:\s#.*)?)re");
  environment variables;
  for (const std::string& each : lines_in(env_file)) {
    if (std::smatch parts; each.size() < 4000 && std::regex_match(each, parts, line)) {
      variables[parts[1]] = parts.str(2) + parts.str(3) + parts.str(4);
    }
  }
  return variables;
}

/// The entries of a map, with those that it merges by "<<". yaml-cpp does not do that itself.
// NOLINTNEXTLINE(misc-no-recursion)
yaml_map entries_in(const YAML::Node& map, int depth = 0) {
  yaml_map entries;
  const auto add = [&entries](const std::string& key, const YAML::Node& value) {
    if (std::ranges::count(entries, key, &yaml_map::value_type::first) == 0) {
      entries.emplace_back(key, value);
    }
  };
  std::vector<YAML::Node> merged;
  for (const auto& each : map.IsMap() ? map : YAML::Node()) {
    if (each.first.Scalar() != "<<") {
      add(each.first.Scalar(), each.second);
    } else if (each.second.IsSequence()) {
      std::for_each(each.second.begin(), each.second.end(),
                    [&merged](const YAML::Node& one) { merged.push_back(one); });
    } else {
      merged.push_back(each.second);
    }
  }
  constexpr int deepest = 5;
  for (const YAML::Node& other : depth < deepest ? merged : std::vector<YAML::Node>()) {
    std::ranges::for_each(entries_in(other, depth + 1), [&add](const auto& each) { add(each.first, each.second); });
  }
  return entries;
}

/// The value of a key, or a null node.
YAML::Node value_at(const YAML::Node& map, const std::string& key) {
  const yaml_map entries = entries_in(map);
  const auto found = std::ranges::find(entries, key, &yaml_map::value_type::first);
  return found != entries.end() ? found->second : YAML::Node();
}

/// The elements of a list, or else the node alone, unless it is null.
std::vector<YAML::Node> items_in(const YAML::Node& node) {
  return node.IsSequence() ? std::vector<YAML::Node>(node.begin(), node.end())
                           : std::vector<YAML::Node>(node.IsNull() ? 0 : 1, node);
}

/// What the last stage of a Dockerfile says.
struct dockerfile {
  explicit dockerfile(const fs::path& path) {
    for (const std::string& untrimmed : lines_in(path)) {
      const std::string line = boost::trim_copy(untrimmed);
      const std::string keyword = boost::to_upper_copy(line.substr(0, line.find_first_of(" \t")));
      const std::string rest = boost::trim_copy(line.substr(keyword.size()));
      if (keyword == "FROM") {
        entrypoint = command = exposed = "";
      } else if (keyword == "EXPOSE") {
        exposed = rest;
      } else if (keyword == "CMD" || keyword == "ENTRYPOINT") {
        const auto list = nlohmann::json::parse(rest, nullptr, false);
        const bool is_list = list.is_array() && std::ranges::all_of(list, &nlohmann::json::is_string);
        (keyword == "CMD" ? command : entrypoint) = is_list ? shell_line(list) : rest;
      }
    }
  }

  std::string entrypoint;
  std::string command;
  std::string exposed;
};

class compose_reader {
 public:
  explicit compose_reader(fs::path folder) : folder_(std::move(folder)), variables_(variables_in(folder_ / ".env")) {}

  [[nodiscard]] compose_service service_in(const std::string& name, const YAML::Node& keys) const {
    compose_service service{{variables_of(keys), volumes_of(keys)}, name};
    const YAML::Node build = value_at(keys, "build");
    if (build.IsNull()) {
      const std::string image = text_of(value_at(keys, "image"));
      service.image = image.substr(image.rfind('/') + 1);
      service.image.resize(std::min(service.image.size(), service.image.find_first_of(":@")));
    } else {
      service.context = fs::path(text_of(build.IsMap() ? value_at(build, "context") : build, ".")).lexically_normal();
    }
    const dockerfile built(
        build.IsNull() ? "" : folder_ / service.context / text_of(value_at(build, "dockerfile"), "Dockerfile"));
    const std::string entrypoint = command_in(value_at(keys, "entrypoint"), "");
    service.command = boost::trim_copy((entrypoint.empty() ? built.entrypoint : entrypoint) + " " +
                                       command_in(value_at(keys, "command"), entrypoint.empty() ? built.command : ""));
    std::ranges::for_each(items_in(value_at(keys, "ports")), [&](const YAML::Node& each) { add_port(each, service); });
    std::ranges::for_each(items_in(value_at(keys, "expose")), [&](const YAML::Node& each) { add_port(each, service); });
    if (service.ports.empty()) {
      add_port(YAML::Node(built.exposed.substr(0, built.exposed.find(' '))), service);
    }
    service.replicas = value_at(value_at(keys, "deploy"), "replicas").as<int>(value_at(keys, "scale").as<int>(1));
    return service;
  }

 private:
  /// A scalar's text, with ${NAME} and ${NAME:-default} filled in from the .env file. The shell's own variables are not
  /// used, as they may be secrets.
  [[nodiscard]] std::string text_of(const YAML::Node& node, const std::string& usual = "") const {
    static const std::regex variable(R"(\$(?:\$|(\w{1,200})|\{(\w{1,200})(?::?-([^}]{0,1000})|:?\?[^}]{0,1000})?\}))");
    std::string rest = node.IsScalar() ? node.Scalar() : usual;
    std::string text;
    for (std::smatch found; std::regex_search(rest, found, variable); rest = found.suffix()) {
      const auto known = variables_.find(found.str(1) + found.str(2));
      const std::string value = known != variables_.end() && !known->second.empty() ? known->second : found.str(3);
      text += found.prefix().str() + (found.str() == "$$" ? "$" : value);
    }
    return text + rest;
  }

  [[nodiscard]] std::string command_in(const YAML::Node& node, const std::string& usual) const {
    std::vector<std::string> words;
    std::ranges::transform(items_in(node), std::back_inserter(words),
                           [this](const YAML::Node& each) { return text_of(each); });
    if (words.empty()) {
      return usual;
    }
    return node.IsSequence() ? shell_line(words) : boost::trim_copy(words.front());
  }

  [[nodiscard]] environment variables_of(const YAML::Node& keys) const {
    environment variables;
    for (const YAML::Node& each : items_in(value_at(keys, "env_file"))) {
      environment later = variables_in(folder_ / text_of(each.IsMap() ? value_at(each, "path") : each));
      later.merge(variables);
      variables = std::move(later);
    }
    const YAML::Node given = value_at(keys, "environment");
    for (const auto& [name, value] : entries_in(given)) {
      variables[name] = text_of(value, "${" + name + "}");
    }
    for (const YAML::Node& each : given.IsSequence() ? items_in(given) : std::vector<YAML::Node>()) {
      const std::string text = text_of(each);
      const std::string name = text.substr(0, text.find('='));
      variables[name] = name != text ? text.substr(name.size() + 1) : text_of({}, "${" + name + "}");
    }
    return variables;
  }

  [[nodiscard]] std::map<std::string, std::string> volumes_of(const YAML::Node& keys) const {
    std::map<std::string, std::string> volumes;
    for (const YAML::Node& each : items_in(value_at(keys, "volumes"))) {
      std::vector<std::string> parts{text_of(value_at(each, "source")), text_of(value_at(each, "target"))};
      if (!each.IsMap()) {
        boost::split(parts, text_of(each), boost::is_any_of(":"));
      }
      if (parts.size() > 1 && (parts[0].starts_with('.') || parts[0].starts_with('/'))) {
        volumes[parts[1]] = fs::path(parts[0]).lexically_normal();
      }
    }
    return volumes;
  }

  /// Reads "8080", "8000:8080", "127.0.0.1:8000:8080/tcp", or a map with `target` and `published`.
  void add_port(const YAML::Node& node, compose_service& service) const {
    static const std::regex mapping(R"((?:.{0,50}:)??(?:(\d{1,5}):)?(\d{1,5})(?:/tcp)?)");
    const std::string text =
        node.IsMap() ? text_of(value_at(node, "published")) + ":" + text_of(value_at(node, "target")) : text_of(node);
    if (std::smatch parts; std::regex_match(text, parts, mapping)) {
      const int port = service.ports.emplace_back(std::stoi(parts[2]));
      if (parts[1].matched) {
        service.published.emplace(port, std::stoi(parts[1]));
      }
    }
  }

  fs::path folder_;
  environment variables_;
};

fs::path compose_file_in(const fs::path& folder) {
  for (const char* name : {"compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"}) {
    if (exists(folder / name)) {
      return (folder / name).lexically_normal();
    }
  }
  throw files::input_error(folder, "this folder has no compose.yaml or docker-compose.yml");
}

}  // namespace

std::string shell_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& each : words) {
    const bool is_plain = !each.empty() && boost::all(each, boost::is_alnum() || boost::is_any_of("-_./:=,@+"));
    line += (line.empty() ? "" : " ") + (is_plain ? each : "'" + boost::replace_all_copy(each, "'", R"('\'')") + "'");
  }
  return line;
}

std::vector<compose_service> read_compose_file(const fs::path& folder) {
  const fs::path path = compose_file_in(folder);
  try {
    const compose_reader reader(folder);
    const yaml_map listed = entries_in(value_at(YAML::Load(files::read_file(path, files::largest_file)), "services"));
    if (listed.empty()) {
      throw files::input_error(path, "the file has no `services`");
    }
    std::vector<compose_service> services;
    std::ranges::transform(listed, std::back_inserter(services),
                           [&reader](const auto& each) { return reader.service_in(each.first, each.second); });
    for (const auto& [name, keys] : listed) {
      for (const auto& [needed, how] : entries_in(value_at(keys, "depends_on"))) {
        if (const auto other = std::ranges::find(services, needed, &compose_service::name); other != services.end()) {
          other->runs_once |= value_at(how, "condition").Scalar() == "service_completed_successfully";
        }
      }
    }
    return services;
  } catch (const YAML::Exception& failed) {
    throw files::input_error(fmt::format("{}:{}", path.string(), failed.mark.line + 1), failed.msg);
  }
}

}  // namespace outboxlab::drill
