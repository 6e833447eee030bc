#include "drill/protocols/protocol.hpp"

#include <list>

#include "drill/protocols/kafka/whole_cluster.hpp"
#include "files/input/keyed_table.hpp"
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

/// The topics that the drill file names in [kafka], [send] and [observe].
topic_sizes topics_in(const server_settings& settings) {
  topic_sizes topics;
  const auto add = [&topics](const located& name, std::int64_t partitions = 1) {
    require_topic_name(name);
    topics.emplace(name.text, partitions);
  };
  const files::keyed_table table(settings.table.value().table(), "[kafka]", {"topics"});
  if (const entry* listed = table["topics"]; listed != nullptr && listed->node->is_table()) {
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
    while (addresses_.size() < workers) {
      addresses_.push_back(settings_.address.empty() ? throwaways_.emplace_back(report, session).address()
                                                     : settings_.address);
    }
    cluster(addresses_.front()).make_topics(topics_);
  }

  std::optional<endpoint> endpoint_for_setup() override { return endpoint_of(cluster(addresses_.front()).nodes()); }

  std::unique_ptr<server_part> make_part(std::size_t number) override {
    // `setup` may have made more topics.
    topics_.merge(cluster(addresses_.front()).topics());
    return open_cluster(addresses_.at(number - 1), topics_);
  }

 private:
  server_settings settings_;
  topic_sizes topics_;
  std::list<servers::kafka_server> throwaways_;
  std::vector<std::string> addresses_;
};

}  // namespace
}  // namespace outboxlab::drill::kafka

namespace outboxlab::drill {

extern const protocol kafka_protocol{.title = "Kafka",
                                     .role = server_role::broker,
                                     .table = "kafka",
                                     .flag = "--kafka",
                                     .variables = "KAFKA_BROKERS",
                                     .without_tls = "security.protocol=PLAINTEXT",
                                     .queue_key = "topic",
                                     .publish_call = kafka::publish_call,
                                     .delivery_call = kafka::delivery_call,
                                     .workers_per_core = 2,
                                     .most_workers = 8,
                                     .make_server = make<kafka::cluster_server>};

}  // namespace outboxlab::drill
