#include "servers/kafka/server.hpp"

#include <fmt/format.h>

#include "files/input/input_error.hpp"
#include "servers/process/addresses.hpp"
#include "servers/process/ports.hpp"

namespace outboxlab::servers {

const java_server kafka_server::release{"Kafka 4.1.1",
                                        {"org.apache.kafka:kafka_2.13:4.1.1", "org.slf4j:slf4j-simple:1.7.36"}};

void kafka_server::require_installed() {
  if (const std::string lacking = lacking_for(release); !lacking.empty()) {
    throw files::input_error("--kafka", "give HOST:PORT, or let the lab start its own: " + lacking);
  }
}

kafka_server::kafka_server(const progress& report, std::chrono::milliseconds session, const confinements& confined_by) {
  std::vector<std::string> java = java_in(folder_, release, report);
  java.emplace_back("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
  const auto java_with = [&java](std::vector<std::string> words) {
    words.insert(words.begin(), java.begin(), java.end());
    return words;
  };
  const std::vector<std::string> ports = free_ports(2);
  address_ = "127.0.0.1:" + ports[0];
  // Keep Kafka's defaults. Change only what a single node needs, and the limits that would make short runs wait.
  // On a virtual clock, days pass and every idle thread costs time. So nothing expires, and there are few threads.
  const std::string settings =
      folder_.write("server.properties",
                    fmt::format(R"(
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
transaction.abort.timed.out.transaction.cleanup.interval.ms={3}
group.initial.rebalance.delay.ms=0
group.min.session.timeout.ms=100
group.consumer.min.session.timeout.ms=100
group.consumer.session.timeout.ms={2}
group.consumer.min.heartbeat.interval.ms=100
group.consumer.heartbeat.interval.ms={4}
log.cleaner.dedupe.buffer.size=2097152
log.retention.ms=-1
connections.max.idle.ms=315360000000
metadata.max.idle.interval.ms=0
num.network.threads=1
num.io.threads=2
background.threads=2
)",
                                address_, ports[1], session.count(), std::max<std::int64_t>(500, session.count() / 9),
                                std::max<std::int64_t>(200, session.count() / 9)));
  server_process(folder_, java_with({"kafka.tools.StorageTool", "format", "--cluster-id", "outboxlab-throwaway-1w",
                                     "--config", settings}))
      .finish([&report] { report("starting Kafka"); });
  server_.emplace(folder_, java_with({"kafka.Kafka", settings}), environment(), SIGKILL, confined_by);
  server_->wait_until([&] {
    report("starting Kafka");
    return is_up();
  });
}

bool kafka_server::is_up() const { return accepts_connections(address_.substr(address_.find(':') + 1)); }

}  // namespace outboxlab::servers
