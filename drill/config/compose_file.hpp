#pragma once

#include "drill/protocols/compose_server.hpp"

namespace outboxlab::drill {

/// One service of a Compose file. Paths are relative to the project's folder.
struct compose_service : compose_server {
  std::string name;
  /// The folder that the service is built from; empty if it uses a ready image.
  std::string context = {};
  /// The ports that the container listens on, and the port of the machine that is published for each.
  std::vector<int> ports = {};
  std::multimap<int, int> published = {};
  int replicas = 1;
  /// Whether another service waits until this one has ended, as for a migration.
  bool runs_once = false;
};

/// Joins words to a command line for /bin/sh, quoting them where needed.
std::string shell_line(const std::vector<std::string>& words);

/// Reads the Compose file in a folder, with its .env file and the services' Dockerfiles. Throws `input_error`.
std::vector<compose_service> read_compose_file(const std::filesystem::path& folder);

}  // namespace outboxlab::drill
