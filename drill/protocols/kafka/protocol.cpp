#include "drill/protocols/protocol.hpp"

#include <regex>

#include "drill/protocols/kafka/whole_cluster.hpp"
#include "servers/kafka/server.hpp"

namespace outboxlab::drill::kafka {
namespace {

using namespace std::chrono_literals;
using files::entry;

void require_topic_name(const located& name) {
  const auto is_legal = [](unsigned char each) {
    return std::isalnum(each) != 0 || each == '-' || each == '_' || each == '.';
  };
  if (name.text.size() > 249 || name.text.find_first_not_of('.') == std::string::npos ||
      !std::ranges::all_of(name.text, is_legal)) {
    throw input_error(name.where, R"(a topic's name has up to 249 letters, digits, "-", "_" and ".")");
  }
}

/// The topics that the drill file names in the server's table, [send] and [observe].
topic_sizes topics_in(const server_settings& settings) {
  topic_sizes topics;
  const auto add = [&topics](const located& name, std::int64_t partitions = 1) {
    require_topic_name(name);
    topics.emplace(name.text, partitions);
  };
  if (const entry* listed = settings["topics"]; listed != nullptr && listed->node->is_table()) {
    for (const entry& each : files::entries_of(listed->table())) {
      if (each.node->is_table()) {
        throw each.error(R"(is a table; put a name with dots in quotes, as in "shop.orders" = 2)");
      }
      add({each.path, each.where}, each.count(1, 64));
    }
  } else if (listed != nullptr) {
    std::ranges::for_each(listed->items(), [&add](const entry& each) { add({each.text(), each.where}); });
  }
  std::ranges::for_each(settings.queues, add);
  return topics;
}

/// A drill's Kafka clusters. Each worker gets a whole cluster, and `setup` uses the first worker's.
class cluster_server final : public server {
 public:
  explicit cluster_server(const server_settings& settings) : settings_(settings), topics_(topics_in(settings)) {}

  std::size_t check(std::size_t workers) override {
    if (settings_.address.empty()) {
      servers::kafka_server::require_installed();
    }
    return settings_.address.empty() ? workers : 1;
  }

  void start(std::size_t workers, const progress& report) override {
    // Make the session timeout shorter than a fault, so that a member that is paused or cut off is evicted.
    const auto session = std::clamp<std::chrono::milliseconds>(
        std::chrono::duration_cast<std::chrono::milliseconds>(settings_.longest_fault / 2), 1500ms, 45s);
    if (settings_.address.empty()) {
      // Fetch the jars once, before all brokers ask for them.
      servers::jars_of(servers::kafka_server::release, report);
      throwaways_ = start_together(workers, report, [&](std::size_t number, const progress& own_report) {
        return std::make_unique<servers::kafka_server>(own_report, session, settings_.confinements_for(number));
      });
    }
    cluster(address_for(1)).make_topics(topics_.all());
  }

  std::optional<endpoint> endpoint_for_setup() override { return endpoint_of(cluster(address_for(1)).nodes()); }

  std::unique_ptr<server_part> make_part(std::size_t number) override {
    // `setup` may have made more topics.
    topics_.add(cluster(address_for(1)).topics());
    return open_cluster(address_for(number), topics_, throwaways_.empty() ? nullptr : throwaways_.at(number - 1).get());
  }

 private:
  [[nodiscard]] std::string address_for(std::size_t worker) const {
    return throwaways_.empty() ? settings_.address : throwaways_.at(worker - 1)->address();
  }

  server_settings settings_;
  shared_topics topics_;
  std::vector<std::unique_ptr<servers::kafka_server>> throwaways_;
};

/// The broker's ports are those of its advertised listeners. One on localhost is for clients outside Compose.
toml::table keys_for(const compose_server& service) {
  const std::string listeners = service.first_of({"KAFKA_ADVERTISED_LISTENERS", "KAFKA_CFG_ADVERTISED_LISTENERS"}, "");
  const std::regex listener(R"(://(?!localhost|127\.0\.0\.1)[^:,]*:(\d{1,5}))");
  toml::array ports;
  for (std::sregex_iterator each(listeners.begin(), listeners.end(), listener); each != std::sregex_iterator();
       ++each) {
    ports.push_back(std::stoi(each->str(1)));
  }
  return ports.empty() || ports == toml::array{9092} ? toml::table() : toml::table{{"port", ports}};
}

}  // namespace
}  // namespace outboxlab::drill::kafka

namespace outboxlab::drill {

extern const protocol kafka_protocol{
    .title = "Kafka",
    .role = server_role::broker,
    .kind = "kafka",
    .usual_port = 9092,
    .keys = {"topics"},
    .table = "kafka",
    .images = {"kafka", "cp-kafka", "kafka-native", "cp-server", "confluent-local", "redpanda"},
    .keys_for = kafka::keys_for,
    .flag = "--kafka",
    .variables = "KAFKA_BROKERS",
    .without_tls = "security.protocol=PLAINTEXT",
    .how_to = {.confirm = "wait for the record's delivery report, with acks=all, and look at its error",
               .retry =
                   "seek back to the record, or stop, before the next poll; a Kafka commit covers all earlier records",
               .resume = "set auto.offset.reset=earliest, and commit an offset only after its record is handled",
               .persist = "publish with acks=all"},
    .queue_key = "topic",
    .publish_calls = {kafka::publish_call},
    .delivery_calls = {kafka::delivery_call},
    .can_be_shared = false,
    .make_server = make<kafka::cluster_server>};

}  // namespace outboxlab::drill
