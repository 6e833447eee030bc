#include "drill/protocols/postgres/replication.hpp"
#include "drill/protocols/postgres/servers.hpp"
#include "drill/protocols/postgres/sql_text.hpp"
#include "servers/postgres/server.hpp"

namespace outboxlab::drill::postgres {

void require_installed() {
  if (!servers::postgres_server::installed()) {
    throw input_error("--postgres", "give a URL, or install Debian's package postgresql");
  }
}

namespace {

std::unique_ptr<server> make_server(const server_settings& settings) {
  return settings.is_per_worker ? make_server_per_worker(settings) : make_shared_server(settings);
}

toml::table keys_for(const compose_server& service) {
  const std::string user = service.first_of({"POSTGRES_USER", "POSTGRESQL_USERNAME"}, "postgres");
  return service.database_keys(user, service.first_of({"POSTGRES_PASSWORD", "POSTGRESQL_PASSWORD"}, ""),
                               service.first_of({"POSTGRES_DB", "POSTGRESQL_DATABASE"}, user));
}

}  // namespace
}  // namespace outboxlab::drill::postgres

namespace outboxlab::drill {

extern const protocol postgres_protocol{.title = "PostgreSQL",
                                        .role = server_role::database,
                                        .kind = "postgres",
                                        .usual_port = 5432,
                                        .keys = {"user", "password", "databases", "init"},
                                        .is_default = true,
                                        .images = {"postgres", "postgresql", "postgis", "pgvector", "timescaledb"},
                                        .keys_for = postgres::keys_for,
                                        .flag = "--postgres",
                                        .variables = "DATABASE_URL, JDBC_URL, PG*",
                                        .without_tls = "sslmode=disable",
                                        .delivery_calls = {postgres::replicated_change},
                                        .normalise_call = postgres::statement_name,
                                        .make_server = postgres::make_server};

}  // namespace outboxlab::drill
