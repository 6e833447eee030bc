#include "drill/protocols/protocol.hpp"

#include <fmt/format.h>

#include <boost/asio/local/stream_protocol.hpp>
#include <list>

#include "drill/protocols/database_settings.hpp"
#include "drill/protocols/mysql/codec.hpp"
#include "drill/protocols/mysql/database.hpp"
#include "drill/protocols/mysql/sql_text.hpp"
#include "drill/protocols/server_options.hpp"
#include "servers/process/addresses.hpp"

namespace outboxlab::drill::mysql {
namespace {

using servers::mysql::connection;
using servers::mysql::installation;
using servers::mysql::private_server;

/// The options that say where the server is and what it logs.
const files::words reserved_options{
    "datadir",         "socket",          "port",          "bind-address",     "user",         "log-bin",
    "skip-log-bin",    "disable-log-bin", "binlog-format", "binlog-row-image", "binlog-do-db", "binlog-ignore-db",
    "skip-networking", "log-error",       "pid-file"};

/// What the drill file says about the server.
struct mysql_settings : database_settings {
  explicit mysql_settings(const server_settings& settings) : database_settings(settings, "root") {
    passwords = {{user, password}, {"root", settings.text_of("root_password", "")}};
    for (const auto& [name, value] : options_in(settings, reserved_options)) {
      options.push_back("--" + name + (value.empty() ? "" : "=" + value));
    }
  }

  /// The password of each user.
  std::map<std::string, std::string> passwords;
  std::vector<std::string> options;
};

/// MySQL takes a Unix socket for safe, and so expects a first login in clear text, which a client on TCP never sends.
/// So the lab makes that first login, after each start.
void log_in_once(const private_server& server, const mysql_settings& given) {
  for (const auto& [user, password] : given.passwords) {
    try {
      const connection opened({server.admin().socket, user, password});
    } catch (const servers::mysql::refusal& /*a_script_has_changed_the_user*/) {
      continue;
    }
  }
}

endpoint endpoint_of(const private_server& server, const mysql_settings& given, const std::function<void()>& on_reply) {
  const auto attach = [&given, on_reply](const program_link& link) {
    using servers::percent_encoded;
    const std::string place = fmt::format("{}:{}/{}", link.host, link.port, percent_encoded(given.databases.front()));
    const std::string url =
        fmt::format("mysql://{}:{}@{}", percent_encoded(given.user), percent_encoded(given.password), place);
    return attachment{url,
                      {{"MYSQL_URL", url},
                       {"MYSQL_HOST", link.host},
                       {"MYSQL_TCP_PORT", std::to_string(link.port)},
                       {"MYSQL_PWD", given.password}},
                      [link, on_reply] { return make_codec(link.messages, link.notes, link.host, on_reply); }};
  };
  return {server_role::database, {asio::local::stream_protocol::endpoint(server.admin().socket)}, attach};
}

/// One worker's own server. A reset starts it anew, on a copy of the files that `setup` left.
class own_server final : public server_part {
 public:
  own_server(const private_server& model, const mysql_settings& given, const server_settings& settings,
             std::size_t number)
      : model_(model),
        given_(given),
        time_(*settings.clocks.at(number - 1)),
        server_(given.options, settings.confinements_for(number)) {}

  void reset() override {
    open_.clear();
    server_.start_as_copy_of(model_);
    log_in_once(server_, given_);
    log_.emplace(server_, time_);
    std::ranges::for_each(given_.databases,
                          [this](const std::string& each) { open_.emplace_back(server_.admin(each), *log_); });
  }

  endpoint open_endpoint() override {
    return endpoint_of(server_, given_, [this] { log_->note_growth(); });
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
    log_in_once(server_, given_);
    std::ranges::for_each(open_, &logged_database::reconnect);
    return true;
  }

 private:
  const private_server& model_;
  const mysql_settings& given_;
  const worker_clock& time_;
  private_server server_;
  std::optional<binary_log> log_;
  std::list<logged_database> open_;
};

/// Runs `init` and `setup` on one server, the model, and then gives each worker a server with a copy of its files.
class mysql_server final : public server {
 public:
  explicit mysql_server(const server_settings& settings) : settings_(settings), given_(settings) {}

  [[nodiscard]] std::vector<std::string> databases() const override { return given_.databases; }
  [[nodiscard]] std::string password() const override { return given_.password; }

  std::size_t check(std::size_t workers) override {
    installation::find();
    return workers;
  }

  void start(std::size_t /*workers*/, const progress& report) override {
    start_with_options(settings_, [&] { model_.emplace(given_.options).start_empty(report); });
    connection admin(model_->admin());
    for (const auto& [user, password] : given_.passwords) {
      for (const char* host : {"'%'", "localhost"}) {
        admin.run(
            fmt::format("CREATE USER IF NOT EXISTS {0}@{1}; ALTER USER {0}@{1} IDENTIFIED BY {2}; "
                        "GRANT ALL ON *.* TO {0}@{1} WITH GRANT OPTION",
                        admin.literal(user), host, admin.literal(password)));
      }
    }
    for (const std::string& each : given_.databases) {
      admin.run("CREATE DATABASE IF NOT EXISTS " + connection::identifier(each));
    }
    std::ranges::for_each(given_.scripts, [&](const located& each) { run_script(each, report); });
    log_in_once(*model_, given_);
  }

  std::optional<endpoint> endpoint_for_setup() override {
    return endpoint_of(*model_, given_, [] {});
  }

  std::unique_ptr<server_part> make_part(std::size_t number) override {
    if (number == 1) {
      model_->stop();
    }
    return std::make_unique<own_server>(*model_, given_, settings_, number);
  }

 private:
  // A script in the official container image finds the same variables.
  void run_script(const located& script, const progress& report) const {
    const std::filesystem::path client = installation::find().client;
    environment variables = servers::inherited_environment();
    std::erase_if(variables, [](const auto& each) { return each.first.starts_with("MYSQL"); });
    variables["PATH"].insert(0, client.parent_path().string() + ":");
    // The machine's option files name the machine's own server. So a script gets a later file that names this one.
    variables["MYSQL_HOME"] = variables["HOME"] = model_->folder().path();
    model_->folder().write(".my.cnf", "[client]\nhost=localhost\nsocket=" + model_->admin().socket + "\n");
    variables["MYSQL_USER"] = given_.user;
    variables["MYSQL_PASSWORD"] = given_.password;
    variables["MYSQL_ROOT_PASSWORD"] = given_.passwords.at("root");
    variables["MYSQL_DATABASE"] = given_.databases.front();
    run_init_script(script,
                    {{"/bin/sh", "-c", R"(exec "$@" <"$0")", script.text, client, "--no-defaults",
                      "--socket=" + model_->admin().socket, "--user=" + model_->admin().user,
                      "--default-character-set=utf8mb4", "--database=" + given_.databases.front()},
                     settings_.folder,
                     variables},
                    R"(ERROR \d+ \(\w+\) at line (\d+): (.*))", report);
  }

  server_settings settings_;
  mysql_settings given_;
  std::optional<private_server> model_;
};

toml::table keys_for(const compose_server& service) {
  const std::string root_password = service.first_of({"MYSQL_ROOT_PASSWORD", "MARIADB_ROOT_PASSWORD"}, "");
  const std::string user = service.first_of({"MYSQL_USER", "MARIADB_USER"}, "root");
  toml::table keys = service.database_keys(
      user, user == "root" ? root_password : service.first_of({"MYSQL_PASSWORD", "MARIADB_PASSWORD"}, ""),
      service.first_of({"MYSQL_DATABASE", "MARIADB_DATABASE"}, user));
  if (user != "root" && !root_password.empty()) {
    keys.insert("root_password", root_password);
  }
  // Only these options change what a program sees, and both MySQL and MariaDB have them.
  const files::words kept{"sql-mode", "transaction-isolation", "innodb-lock-wait-timeout", "lower-case-table-names"};
  add_settings(
      service, [&kept](const std::string& name) { return std::ranges::count(kept, name) > 0; }, keys);
  return keys;
}

}  // namespace
}  // namespace outboxlab::drill::mysql

namespace outboxlab::drill {

extern const protocol mysql_protocol{.title = "MySQL",
                                     .role = server_role::database,
                                     .kind = "mysql",
                                     .usual_port = 3306,
                                     .keys = {"user", "password", "root_password", "databases", "init", "settings"},
                                     .images = {"mysql", "mariadb", "mysql-server", "percona", "percona-server"},
                                     .keys_for = mysql::keys_for,
                                     .variables = "MYSQL_URL",
                                     .without_tls = "ssl-mode=DISABLED, sslMode=DISABLED or tls=false",
                                     .delivery_calls = {mysql::replicated_rows},
                                     .normalise_call = mysql::statement_name,
                                     .make_server = make<mysql::mysql_server>};

}  // namespace outboxlab::drill
