#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "servers/process/progress.hpp"
#include "servers/process/scratch_folder.hpp"

namespace outboxlab::servers {

/// A server that its makers publish as Maven artifacts.
struct java_server {
  /// The server's name and version, such as "Kafka 4.1.1".
  std::string name;
  /// The Maven artifacts, each as "GROUP:ARTIFACT:VERSION".
  std::vector<std::string> artifacts;
};

/// Returns a sentence that says what to install before the server can run; empty if nothing is missing.
std::string lacking_for(const java_server& server);

/// Returns the cache folder with the server's jars and their dependencies. On first use, Maven fetches them. Throws if
/// Maven fails.
std::filesystem::path jars_of(const java_server& server, const progress& report);

/// Copies the jars to `folder`, where the server's user can read them. Returns a `java` command line, tuned for little
/// memory and a quick start, to which the caller adds the main class.
std::vector<std::string> java_in(const scratch_folder& folder, const java_server& server, const progress& report);

}  // namespace outboxlab::servers
