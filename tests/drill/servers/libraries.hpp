#pragma once

#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {

/// A fixture for the examples that drill published libraries, and for reproducing their findings without the drill.
class DrillingLibraries : public DrillingApplications {
 protected:
  /// Runs a bash script beside a new PostgreSQL server, with a free port in PORT. Returns the lines that it prints.
  [[nodiscard]] std::vector<std::string> without_proxy(const std::string& script) const;
  /// The same with a new Kafka broker too, and after drill.toml's `setup`.
  [[nodiscard]] std::vector<std::string> on_kafka_without_proxy(const std::string& script) const;

  [[nodiscard]] std::string in_drill_file(const std::string& path) const;
};

}  // namespace outboxlab::tests
