#include <fmt/format.h>
#include <fmt/ranges.h>

#include <thread>

#include "drill/protocols/postgres/restored_database.hpp"
#include "drill/protocols/postgres/servers.hpp"
#include "servers/postgres/server.hpp"

namespace outboxlab::drill::postgres {
namespace {

using namespace std::chrono_literals;

void drop_databases(const std::string& address, const std::string& prefix) {
  plain_connection server(address);
  const std::string ours = "starts_with(datname, " + server.literal(prefix) + ")";
  const std::string slots = "FROM pg_replication_slots JOIN pg_database ON datname = database WHERE " + ours;
  // A database cannot be dropped while one of its replication slots is in use.
  for (int attempt = 0;
       attempt < 50 && !server.run("SELECT pg_terminate_backend(active_pid) " + slots + " AND active").empty();
       ++attempt) {
    std::this_thread::sleep_for(100ms);
  }
  for (const row& each : server.run("SELECT quote_ident(datname) FROM pg_database WHERE " + ours)) {
    server.run("DROP DATABASE " + each[0] + " WITH (FORCE)");
  }
}

/// Returns the number of free replication slots. Throws `input_error` if a needed privilege or setting is missing.
std::size_t require_rights(plain_connection& server) {
  const row found =
      server
          .run(R"(SELECT rolsuper OR rolcreatedb, rolsuper OR rolreplication, current_setting('wal_level'),
      current_setting('max_replication_slots')::int - (SELECT count(*) FROM pg_replication_slots) FROM pg_roles WHERE rolname = current_user)")
          .at(0);
  std::vector<std::string> lacking;
  const auto need = [&lacking](bool has, const std::string& what) { lacking.insert(lacking.end(), has ? 0 : 1, what); };
  need(found[0] == "t", "the right CREATEDB for the role " + server.user() + ", to work in databases of its own");
  need(found[1] == "t", "the right REPLICATION for the role " + server.user() + ", to read commits from the log");
  need(found[2] == "logical", "wal_level = logical on the server");
  need(std::stol(found[3]) > 0, "a free replication slot (max_replication_slots)");
  if (!lacking.empty()) {
    throw input_error("--postgres", fmt::format("a drill needs {}", fmt::join(lacking, "; ")));
  }
  return std::stoul(found[3]);
}

class shared_server final : public server {
 public:
  explicit shared_server(const server_settings& settings) : settings_(settings), url_(settings.address) {}

  [[nodiscard]] std::vector<std::string> databases() const override { return {settings_.name}; }

  std::size_t check(std::size_t workers) override {
    if (!url_.empty()) {
      plain_connection server(url_);
      return std::min(workers, require_rights(server));
    }
    require_installed();
    return workers;
  }

  void start(std::size_t /*workers*/, const progress& report) override {
    if (url_.empty()) {
      url_ = throwaway_.emplace(report).url();
    }
    plain_connection server(url_);
    if (throwaway_) {
      // No fault crashes the server, so turn off durable writes for speed.
      server.run("ALTER SYSTEM SET fsync = off");
      server.run("ALTER SYSTEM SET full_page_writes = off");
      server.run("SELECT pg_reload_conf()");
    }
    password_ = server.password();
    server.run("CREATE DATABASE " + settings_.name_of_part(0) + " TEMPLATE template0");
  }

  std::optional<endpoint> endpoint_for_setup() override {
    const plain_connection server(url_);
    return endpoint_of(server, server.user(), password_, settings_.name_of_part(0));
  }

  std::unique_ptr<server_part> make_part(std::size_t number) override {
    const std::string name = settings_.name_of_part(number);
    plain_connection(url_).run(fmt::format("CREATE DATABASE {} TEMPLATE {}", name, settings_.name_of_part(0)));
    return open_restored_database({url_, name}, *settings_.clocks.at(number - 1), settings_.observed_tables);
  }

  void remove_parts() const override {
    if (!settings_.address.empty()) {
      drop_databases(settings_.address, settings_.unique_name + "_");
    }
  }

  [[nodiscard]] std::string password() const override { return password_; }

 private:
  server_settings settings_;
  std::string url_;
  std::optional<servers::postgres_server> throwaway_;
  std::string password_;
};

}  // namespace

std::unique_ptr<server> make_shared_server(const server_settings& settings) { return make<shared_server>(settings); }

}  // namespace outboxlab::drill::postgres
