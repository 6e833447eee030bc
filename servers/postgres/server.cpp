#include "servers/postgres/server.hpp"

#include <fmt/format.h>
#include <libpq-fe.h>

#include "servers/process/addresses.hpp"
#include "servers/process/ports.hpp"

namespace outboxlab::servers {

std::filesystem::path postgres_server::programs() {
  std::error_code absent;
  std::filesystem::path newest;
  for (const std::filesystem::directory_entry& version :
       std::filesystem::directory_iterator("/usr/lib/postgresql", absent)) {
    if (exists(version.path() / "bin/postgres")) {
      newest = std::max(newest, version.path() / "bin");
    }
  }
  return newest;
}

bool postgres_server::installed() { return !programs().empty(); }

postgres_server::postgres_server(const progress& report, const confinements& confined_by) {
  const std::string password = unique_name();
  const std::string port = free_ports(1).front();
  url_ = fmt::format("postgresql://outboxlab:{}@127.0.0.1:{}/postgres", password, port);

  // Use md5 authentication, because SCRAM would add milliseconds to each reconnection in a run.
  server_process(folder_, {programs() / "initdb", "--pgdata=data", "--no-sync", "--auth=md5", "--username=outboxlab",
                           "--pwfile=" + folder_.write("password", password)})
      .finish([&report] { report("starting PostgreSQL"); });
  server_.emplace(folder_,
                  std::vector<std::string>{programs() / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k",
                                           "", "--autovacuum=off", "--wal_level=logical", "--max_replication_slots=64",
                                           "--max_connections=500"},
                  environment(), SIGQUIT, confined_by);
  server_->wait_until([&] {
    report("starting PostgreSQL");
    return PQping(url_.c_str()) == PQPING_OK;
  });
}

}  // namespace outboxlab::servers
