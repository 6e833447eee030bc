#include "servers/postgres/private_server.hpp"

#include <fmt/format.h>
#include <libpq-fe.h>

#include "servers/postgres/plain_connection.hpp"
#include "servers/postgres/server.hpp"

namespace outboxlab::servers {

private_postgres_server::private_postgres_server(const progress& report, bool checks_passwords) {
  server_process(folder_, {postgres_server::programs() / "initdb", "--pgdata=data", "--no-sync", "--auth=trust",
                           "--wal-segsize=1", fmt::format("--username={}", admin)})
      .finish([&report] { report("starting PostgreSQL"); });
  folder_.write("data/pg_hba.conf", fmt::format("local all {} trust\nlocal all,replication all {}\n", admin,
                                                checks_passwords ? "md5" : "trust"));
  // SIGINT asks for a clean shutdown.
  start({}, SIGINT);
  postgres::plain_connection(address(), "postgres").run(fmt::format("CREATE DATABASE {}", admin));
}

private_postgres_server::private_postgres_server(const private_postgres_server& stopped,
                                                 const confinements& confined_by) {
  folder_.copy_from(stopped.folder_, "data");
  start(confined_by, SIGQUIT);
}

void private_postgres_server::start(const confinements& confined_by, int stop_signal) {
  // Passwords are stored as md5, because SCRAM would add milliseconds to each reconnection in a run.
  server_.emplace(
      folder_,
      std::vector<std::string>{postgres_server::programs() / "postgres", "-D", "data", "-h", "", "-k", host(),
                               "--autovacuum=off", "--fsync=off", "--full_page_writes=off", "--wal_level=logical",
                               "--max_replication_slots=64", "--max_connections=300", "--shared_buffers=16MB",
                               "--dynamic_shared_memory_type=mmap", "--password_encryption=md5"},
      environment(), stop_signal, confined_by);
  server_->wait_until([this] { return is_up(); });
}

std::string private_postgres_server::address() const {
  return fmt::format("host='{0}' port=5432 user={1} dbname={1}", host(), admin);
}

bool private_postgres_server::is_up() const { return PQping(address().c_str()) == PQPING_OK; }

}  // namespace outboxlab::servers
