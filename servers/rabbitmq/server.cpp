#include "servers/rabbitmq/server.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "servers/process/addresses.hpp"
#include "servers/process/ports.hpp"

namespace outboxlab::servers {
namespace {

constexpr const char* rabbitmq_program = "/usr/lib/rabbitmq/bin/rabbitmq-server";

}  // namespace

bool rabbitmq_server::installed() { return std::filesystem::exists(rabbitmq_program); }

rabbitmq_server::rabbitmq_server(const progress& report, std::vector<std::string> vhosts, bool with_management) {
  const std::string password = unique_name();
  const std::vector<std::string> ports = free_ports(3);
  url_ = fmt::format("amqp://outboxlab:{}@127.0.0.1:{}", password, ports[0]);
  nlohmann::json definitions{{"users", {{{"name", "outboxlab"}, {"password", password}, {"tags", "administrator"}}}}};
  vhosts.emplace_back("/");
  for (const std::string& each : vhosts) {
    definitions["vhosts"].push_back({{"name", each}});
    definitions["permissions"].push_back(
        {{"user", "outboxlab"}, {"vhost", each}, {"configure", ".*"}, {"write", ".*"}, {"read", ".*"}});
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
                  {"RABBITMQ_ADVANCED_CONFIG_FILE", folder_.write("advanced.config", "[].")},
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
                  {"RUNNING_UNDER_SYSTEMD", "true"}});
  server_->wait_until([&] {
    report("starting RabbitMQ");
    return accepts_connections(ports[0]);
  });
}

}  // namespace outboxlab::servers
