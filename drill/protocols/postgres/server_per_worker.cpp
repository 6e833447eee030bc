#include <fmt/format.h>

#include <list>

#include "drill/protocols/database_settings.hpp"
#include "drill/protocols/postgres/database.hpp"
#include "drill/protocols/postgres/servers.hpp"
#include "servers/postgres/private_server.hpp"
#include "servers/postgres/server.hpp"

namespace outboxlab::drill::postgres {
namespace {

using servers::private_postgres_server;

/// The databases that programs can use. The lab's own databases have names that begin with "outboxlab_".
std::vector<std::string> application_databases(plain_connection& server) {
  std::vector<std::string> names;
  for (const row& each : server.run("SELECT datname FROM pg_database WHERE NOT datistemplate AND NOT "
                                    "starts_with(datname, 'outboxlab_') ORDER BY oid")) {
    names.push_back(each[0]);
  }
  return names;
}

constexpr const char* drop_all_slots = "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots";

std::string saved_name(std::size_t index) { return fmt::format("outboxlab_saved_{}", index); }

/// One worker's own server. A reset drops the databases, and copies them afresh from those that `setup` left.
class own_server final : public server_part {
 public:
  /// `saved` are the names that the saved databases had. `slots` has the database, name and plugin of each slot.
  own_server(const private_postgres_server& model, const server_settings& settings, std::size_t number,
             const database_settings& given, std::vector<std::string> saved, rows slots)
      : server_(model, settings.confinements_for(number)),
        time_(*settings.clocks.at(number - 1)),
        given_(given),
        saved_(std::move(saved)),
        slots_(std::move(slots)) {}

  void reset() override {
    open_.clear();
    while (!admin_
                .run("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname <> current_database() OR "
                     "backend_type = 'walsender'")
                .empty()) {
    }
    admin_.run(drop_all_slots);
    for (const std::string& each : application_databases(admin_)) {
      // Copying takes a while, so keep the default database if the application has not declared it or changed it.
      if (each != "postgres" || std::ranges::count(saved_, each) > 0) {
        admin_.run("DROP DATABASE " + plain_connection::identifier(each));
      }
    }
    for (std::size_t index = 0; index < saved_.size(); ++index) {
      copy_database(saved_name(index), saved_[index]);
    }
    for (const row& each : slots_) {
      plain_connection(server_.address(), each[0])
          .run(fmt::format("SELECT pg_create_logical_replication_slot('{}', {})", each[1], admin_.literal(each[2])));
    }
    for (const std::string& each : given_.databases) {
      open_.emplace_back(database_login{server_.address(), each}, time_).start_log(false);
    }
  }

  endpoint open_endpoint() override {
    return endpoint_of(admin_, given_.user, given_.password, given_.databases.front());
  }

  std::vector<observed_database*> databases() override {
    std::vector<observed_database*> all;
    std::ranges::transform(open_, std::back_inserter(all), [](logged_database& each) { return &each; });
    return all;
  }

  [[nodiscard]] bool can_restart() const override { return true; }
  void restart() override { server_.crash_and_restart(); }

  bool is_back() override {
    if (!server_.is_up()) {
      return false;
    }
    admin_ = plain_connection(server_.address());
    std::ranges::for_each(open_, &logged_database::reconnect);
    return true;
  }

 private:
  void copy_database(const std::string& from, const std::string& to) {
    admin_.run(fmt::format("CREATE DATABASE {} TEMPLATE {} {}", plain_connection::identifier(to), from,
                           PQserverVersion(admin_.handle()) >= 150000 ? "STRATEGY file_copy" : ""));
    // A copy lacks the original's owner, privileges and settings.
    admin_.run(fmt::format(R"(
        UPDATE pg_database SET (datdba, datacl) = (SELECT datdba, datacl FROM pg_database WHERE datname = '{0}') WHERE datname = {1};
        INSERT INTO pg_db_role_setting SELECT copy.oid, setrole, setconfig
          FROM pg_db_role_setting JOIN pg_database AS original ON original.oid = setdatabase, pg_database AS copy
          WHERE original.datname = '{0}' AND copy.datname = {1})",
                           from, admin_.literal(to)));
  }

  private_postgres_server server_;
  const worker_clock& time_;
  const database_settings& given_;
  std::vector<std::string> saved_;
  rows slots_;
  plain_connection admin_{server_.address()};
  std::list<logged_database> open_;
};

/// Runs `init` and `setup` on one server, the model, and then gives each worker a server with a copy of its files.
class server_per_worker final : public server {
 public:
  explicit server_per_worker(const server_settings& settings) : settings_(settings), given_(settings, "postgres") {}

  [[nodiscard]] std::vector<std::string> databases() const override { return given_.databases; }
  [[nodiscard]] std::string password() const override { return given_.password; }

  std::size_t check(std::size_t workers) override {
    require_installed();
    return workers;
  }

  void start(std::size_t /*workers*/, const progress& report) override {
    plain_connection admin(model_.emplace(report, !given_.password.empty()).address());
    // The user is a superuser, as in the official container image.
    const std::string user = plain_connection::identifier(given_.user);
    admin.run(fmt::format("CREATE ROLE {} LOGIN SUPERUSER PASSWORD {}", user, admin.literal(given_.password)));
    for (const std::string& each : given_.databases) {
      admin.run(each == "postgres"
                    ? "ALTER DATABASE postgres OWNER TO " + user
                    : fmt::format("CREATE DATABASE {} OWNER {}", plain_connection::identifier(each), user));
    }
    std::ranges::for_each(given_.scripts, [&](const located& each) { run_script(each, report); });
  }

  std::optional<endpoint> endpoint_for_setup() override {
    return endpoint_of(plain_connection(model_->address()), given_.user, given_.password, given_.databases.front());
  }

  std::unique_ptr<server_part> make_part(std::size_t number) override {
    if (number == 1) {
      save_databases();
      model_->stop();
    }
    return std::make_unique<own_server>(*model_, settings_, number, given_, saved_, slots_);
  }

 private:
  void run_script(const located& script, const progress& report) const {
    const std::filesystem::path tools = servers::postgres_server::programs();
    environment variables = servers::inherited_environment();
    std::erase_if(variables, [](const auto& each) { return each.first.starts_with("PG"); });
    variables["PATH"].insert(0, tools.string() + ":");
    variables["PGHOST"] = model_->host();
    variables["PGUSER"] = variables["POSTGRES_USER"] = given_.user;
    variables["PGPASSWORD"] = variables["POSTGRES_PASSWORD"] = given_.password;
    variables["PGDATABASE"] = variables["POSTGRES_DB"] = given_.databases.front();
    run_init_script(script,
                    {{tools / "psql", "--no-psqlrc", "--quiet", "--output=/dev/null", "--set=ON_ERROR_STOP=1",
                      "--file=" + script.text},
                     settings_.folder,
                     variables},
                    R"(psql:.*:(\d+): ERROR: +(.*))", report);
  }

  /// Renames the databases, so that they stay as `setup` left them. Scripts may have made more than the file declares.
  void save_databases() {
    plain_connection admin(model_->address());
    // A copy of a database has no slots, so each reset makes them anew.
    slots_ = admin.run("SELECT database, slot_name, plugin FROM pg_replication_slots WHERE plugin IS NOT NULL");
    admin.run(drop_all_slots);
    for (const std::string& each : application_databases(admin)) {
      {
        plain_connection database(model_->address(), each);
        const bool is_unused = each == "postgres" && std::ranges::count(given_.databases, each) == 0 &&
                               database.run("SELECT FROM pg_class WHERE oid >= 16384 LIMIT 1").empty();
        if (is_unused) {
          continue;
        }
        prepare_tables(database, settings_.observed_tables);
      }
      admin.run(
          fmt::format("ALTER DATABASE {} RENAME TO {}", plain_connection::identifier(each), saved_name(saved_.size())));
      saved_.push_back(each);
    }
  }

  server_settings settings_;
  database_settings given_;
  std::optional<private_postgres_server> model_;
  std::vector<std::string> saved_;
  rows slots_;
};

}  // namespace

std::unique_ptr<server> make_server_per_worker(const server_settings& settings) {
  return make<server_per_worker>(settings);
}

}  // namespace outboxlab::drill::postgres
