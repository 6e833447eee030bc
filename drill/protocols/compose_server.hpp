#pragma once

#include "files/input/entry.hpp"
#include "servers/process/child.hpp"

namespace outboxlab::drill {

/// What a service of a Compose file says about a server.
struct compose_server {
  servers::environment variables;
  /// For each mounted file or folder: its path in the container, and its path on the machine.
  std::map<std::string, std::string> volumes;
  /// The image's name without its registry and tag, such as "postgres"; empty if the service is built.
  std::string image = {};
  /// The command that the container runs, for a shell; empty if it is not known.
  std::string command = {};

  /// The value of the first of these variables that is set, or else `usual`.
  [[nodiscard]] std::string first_of(const files::words& names, const std::string& usual) const {
    for (const std::string_view each : names) {
      if (const auto found = variables.find(std::string(each)); found != variables.end() && !found->second.empty()) {
        return found->second;
      }
    }
    return usual;
  }

  /// The options of the command that have the form `--name value` or `--name=value`, in order.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> options() const;

  /// The keys for a database server. The official images of such servers all take their first scripts from one folder.
  [[nodiscard]] toml::table database_keys(const std::string& user, const std::string& password,
                                          const std::string& database) const {
    toml::table keys{{"user", user}, {"databases", toml::array{database}}};
    if (!password.empty()) {
      keys.insert("password", password);
    }
    for (const auto& [target, source] : volumes) {
      if (target.starts_with("/docker-entrypoint-initdb.d")) {
        keys.emplace<toml::array>("init").first->second.as_array()->push_back(source);
      }
    }
    return keys;
  }
};

}  // namespace outboxlab::drill
