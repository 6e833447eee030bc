#include "servers/rabbitmq/server.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "servers/process/addresses.hpp"
#include "servers/process/ports.hpp"

namespace outboxlab::servers {
namespace {

constexpr const char* rabbitmq_program = "/usr/lib/rabbitmq/bin/rabbitmq-server";

/// By default the server checks its memory and disk every few seconds. That would be most of its cost on a virtual
/// clock.
constexpr const char* rare_checks =
    R"([{rabbit, [{memory_monitor_interval, 600000}, {vm_memory_calculation_strategy, erlang},
  {collect_statistics_interval, 600000}]}].)";

}  // namespace

bool rabbitmq_server::installed() { return std::filesystem::exists(rabbitmq_program); }

rabbitmq_server::rabbitmq_server(const progress& report, const rabbitmq_options& options) {
  const auto& [vhosts, with_management, user, password, confined_by] = options;
  const std::vector<std::string> ports = free_ports(3);
  url_ = fmt::format("amqp://{}:{}@127.0.0.1:{}", percent_encoded(user), percent_encoded(password), ports[0]);
  nlohmann::json definitions{{"users", {{{"name", user}, {"password", password}, {"tags", "administrator"}}}}};
  std::set<std::string> all_vhosts(vhosts.begin(), vhosts.end());
  all_vhosts.emplace("/");
  for (const std::string& each : all_vhosts) {
    definitions["vhosts"].push_back({{"name", each}});
    definitions["permissions"].push_back(
        {{"user", user}, {"vhost", each}, {"configure", ".*"}, {"write", ".*"}, {"read", ".*"}});
  }
  std::string settings = fmt::format("listeners.tcp.only = 127.0.0.1:{}\nload_definitions = {}\n", ports[0],
                                     folder_.write("definitions.json", definitions.dump()));
  if (with_management) {
    settings += fmt::format("management.tcp.ip = 127.0.0.1\nmanagement.tcp.port = {}\n", std::stoi(ports[0]) + 10'000);
  }
  // Start the port mapper here, as Erlang would otherwise start one that outlives the server.
  port_mapper_.emplace(folder_, std::vector<std::string>{"/usr/bin/epmd", "-address", "127.0.0.1", "-port", ports[1]});
  const std::string here = folder_.path();
  server_.emplace(
      folder_, std::vector<std::string>{rabbitmq_program},
      environment{{"RABBITMQ_NODENAME", "outboxlab@localhost"},
                  {"RABBITMQ_CONFIG_FILE", folder_.write("rabbitmq.conf", settings)},
                  {"RABBITMQ_CONF_ENV_FILE", folder_.write("environment.conf", "")},
                  {"RABBITMQ_ADVANCED_CONFIG_FILE", folder_.write("advanced.config", rare_checks)},
                  {"RABBITMQ_ENABLED_PLUGINS_FILE",
                   folder_.write("plugins", with_management ? "[rabbitmq_management]." : "[].")},
                  {"RABBITMQ_MNESIA_BASE", here + "/data"},
                  {"RABBITMQ_LOG_BASE", here},
                  {"RABBITMQ_LOGS", "-"},
                  {"RABBITMQ_DIST_PORT", ports[2]},
                  {"ERL_EPMD_PORT", ports[1]},
                  {"ERL_EPMD_ADDRESS", "127.0.0.1"},
                  // Turn off busy waiting in Erlang's schedulers, as the programs under test need the cores.
                  {"ERL_AFLAGS", "-kernel inet_dist_use_interface {127,0,0,1} +sbwt none +sbwtdcpu none +sbwtdio none"},
                  // This variable makes the start script `exec` the server, instead of running it as a child.
                  {"RUNNING_UNDER_SYSTEMD", "true"}},
      SIGKILL, confined_by);
  server_->wait_until([&] {
    report("starting RabbitMQ");
    return is_up();
  });
}

bool rabbitmq_server::is_up() const { return accepts_connections(url_.substr(url_.rfind(':') + 1)); }

}  // namespace outboxlab::servers
