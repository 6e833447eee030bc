#include "tests/drill/servers/libraries.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include "servers/kafka/server.hpp"
#include "servers/postgres/server.hpp"
#include "servers/process/ports.hpp"

namespace outboxlab::tests {

std::vector<std::string> DrillingLibraries::without_proxy(const std::string& script) const {
  const servers::postgres_server database([](const std::string& /*doing*/) {});
  write("direct.sh", fmt::format(R"sh(set -e
      trap 'kill -9 $(jobs -p)' EXIT
      export DATABASE_URL='{}?sslmode=disable' PORT={}
      IFS='/:@?' read -r _ _ _ PGUSER PGPASSWORD PGHOST PGPORT PGDATABASE _ <<<"$DATABASE_URL"
      export PGUSER PGPASSWORD PGHOST PGPORT PGDATABASE
      export JDBC_URL="jdbc:postgresql://$PGHOST:$PGPORT/$PGDATABASE?user=$PGUSER&password=$PGPASSWORD"
      post() {{ curl -sf --noproxy '*' --retry 60 --retry-delay 1 --retry-connrefused -X POST "127.0.0.1:$PORT$1" "${{@:2}}"; }}
      {})sh",
                                 database.url(), servers::free_ports(1).front(), script));
  const ran result = shell("timeout 300 bash direct.sh");
  EXPECT_EQ(result.exit_code, 0) << result.err;
  return split(result.out, '\n');
}

std::vector<std::string> DrillingLibraries::on_kafka_without_proxy(const std::string& script) const {
  const servers::kafka_server broker([](const std::string& /*doing*/) {});
  return without_proxy(fmt::format(R"sh(export KAFKA_BROKERS={}
      published() {{ kcat -C -q -b "$KAFKA_BROKERS" -t orders -o beginning "$@"; }}
      {{ :; {}
      }} >&2
      {})sh",
                                   broker.address(), in_drill_file("setup"), script));
}

std::string DrillingLibraries::in_drill_file(const std::string& path) const {
  return toml::parse(read("drill.toml")).at_path(path).value_or("");
}

}  // namespace outboxlab::tests
