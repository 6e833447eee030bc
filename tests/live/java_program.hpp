#pragma once

#include <map>

#include "servers/process/java.hpp"

namespace outboxlab::tests {

using observations = std::map<std::string, std::string>;

/// Runs a program of tests/live/java with a server's jars, and returns the lines "NAME=VALUE" that it prints.
observations observed_by(const std::string& program, const servers::java_server& jars,
                         const std::vector<std::string>& arguments);

}  // namespace outboxlab::tests
