#include "servers/process/throwaway.hpp"

#include <fmt/format.h>
#include <libpq-fe.h>

#include <nlohmann/json.hpp>

#include "files/input/input_error.hpp"

namespace outboxlab::live {
namespace {

namespace fs = std::filesystem;

constexpr const char* rabbitmq_program = "/usr/lib/rabbitmq/bin/rabbitmq-server";

}  // namespace

fs::path postgres_server::programs() {
  std::error_code absent;
  fs::path newest;
  for (const fs::directory_entry& version : fs::directory_iterator("/usr/lib/postgresql", absent)) {
    if (exists(version.path() / "bin/postgres")) {
      newest = std::max(newest, version.path() / "bin");
    }
  }
  return newest;
}

bool postgres_server::installed() { return !programs().empty(); }

postgres_server::postgres_server(const progress& report) {
  const std::string password = unique_name();
  const std::string port = free_ports(1).front();
  url_ = fmt::format("postgresql://outboxlab:{}@127.0.0.1:{}/postgres", password, port);

  // With md5, because SCRAM would add milliseconds to each reconnection in a run.
  process(folder_, {programs() / "initdb", "--pgdata=data", "--no-sync", "--auth=md5", "--username=outboxlab",
                    "--pwfile=" + folder_.write("password", password)})
      .finish([&report] { report("starting PostgreSQL"); });
  server_.emplace(folder_,
                  std::vector<std::string>{programs() / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k",
                                           "", "--autovacuum=off", "--wal_level=logical", "--max_replication_slots=64",
                                           "--max_connections=500"},
                  std::vector<std::string>(), SIGQUIT);
  server_->wait_until([&] {
    report("starting PostgreSQL");
    return PQping(url_.c_str()) == PQPING_OK;
  });
}

bool rabbitmq_server::installed() { return fs::exists(rabbitmq_program); }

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
  // Erlang would otherwise start a port mapper that outlives the server.
  port_mapper_.emplace(folder_, std::vector<std::string>{"/usr/bin/epmd", "-address", "127.0.0.1", "-port", ports[1]});
  const std::string here = folder_.path();
  server_.emplace(
      folder_, std::vector<std::string>{rabbitmq_program},
      std::vector<std::string>{
          "RABBITMQ_NODENAME=outboxlab@localhost", "RABBITMQ_CONFIG_FILE=" + folder_.write("rabbitmq.conf", settings),
          "RABBITMQ_CONF_ENV_FILE=" + folder_.write("environment.conf", ""),
          "RABBITMQ_ADVANCED_CONFIG_FILE=" + folder_.write("advanced.config", "[]."),
          "RABBITMQ_ENABLED_PLUGINS_FILE=" +
              folder_.write("plugins", with_management ? "[rabbitmq_management]." : "[]."),
          "RABBITMQ_MNESIA_BASE=" + here + "/data", "RABBITMQ_LOG_BASE=" + here, "RABBITMQ_LOGS=-",
          "RABBITMQ_DIST_PORT=" + ports[2], "ERL_EPMD_PORT=" + ports[1], "ERL_EPMD_ADDRESS=127.0.0.1",
          // Its schedulers would otherwise spin, on cores that the programs under test need.
          "ERL_AFLAGS=-kernel inet_dist_use_interface {127,0,0,1} +sbwt none +sbwtdcpu none +sbwtdio none",
          // With this, the start script becomes the server instead of its parent.
          "RUNNING_UNDER_SYSTEMD=true"});
  server_->wait_until([&] {
    report("starting RabbitMQ");
    return accepts_connections(ports[0]);
  });
}

const java_server kafka_server::release{"Kafka 4.1.1",
                                        {"org.apache.kafka:kafka_2.13:4.1.1", "org.slf4j:slf4j-simple:1.7.36"}};

void kafka_server::require_installed() {
  if (const std::string lacking = lacking_for(release); !lacking.empty()) {
    throw scenarios::input_error("--kafka", "give HOST:PORT, or let the lab start its own: " + lacking);
  }
}

kafka_server::kafka_server(const progress& report, std::chrono::milliseconds session) {
  std::vector<std::string> java = java_in(folder_, release, report);
  java.emplace_back("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
  const auto command = [&java](std::vector<std::string> words) {
    words.insert(words.begin(), java.begin(), java.end());
    return words;
  };
  const std::vector<std::string> ports = free_ports(2);
  address_ = "127.0.0.1:" + ports[0];
  // All is as Kafka ships it, but for what one node needs, and limits that would make short runs wait.
  const std::string settings = folder_.write("server.properties", fmt::format(R"(
process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://{0},CONTROLLER://127.0.0.1:{1}
controller.listener.names=CONTROLLER
controller.quorum.voters=1@127.0.0.1:{1}
log.dirs=data
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
transaction.abort.timed.out.transaction.cleanup.interval.ms=500
group.initial.rebalance.delay.ms=0
group.min.session.timeout.ms=100
group.consumer.min.session.timeout.ms=100
group.consumer.session.timeout.ms={2}
group.consumer.min.heartbeat.interval.ms=100
group.consumer.heartbeat.interval.ms=200
log.cleaner.dedupe.buffer.size=2097152
)",
                                                                              address_, ports[1], session.count()));
  process(folder_, command({"kafka.tools.StorageTool", "format", "--cluster-id", "outboxlab-throwaway-1w", "--config",
                            settings}))
      .finish([&report] { report("starting Kafka"); });
  server_.emplace(folder_, command({"kafka.Kafka", settings}));
  server_->wait_until([&] {
    report("starting Kafka");
    return accepts_connections(ports[0]);
  });
}

}  // namespace outboxlab::live
