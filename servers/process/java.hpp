#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "servers/process/progress.hpp"
#include "servers/process/scratch_folder.hpp"

namespace outboxlab::servers {

/// A server that its makers publish as Maven artifacts.
struct java_server {
  /// Such as "Kafka 4.1.1".
  std::string name;
  /// Each as "GROUP:ARTIFACT:VERSION".
  std::vector<std::string> artifacts;
};

/// What must be installed before it can run, as a sentence; empty if nothing must.
std::string lacking_for(const java_server& server);

/// The folder of its jars and all that they need, in the user's cache. The first time, Maven fetches them. Throws if it
/// cannot.
std::filesystem::path jars_of(const java_server& server, const progress& report);

/// Copies the jars to where a server's user can read them. Returns the start of a command that runs one of their
/// classes there, with little memory and a quick start.
std::vector<std::string> java_in(const scratch_folder& folder, const java_server& server, const progress& report);

}  // namespace outboxlab::servers
