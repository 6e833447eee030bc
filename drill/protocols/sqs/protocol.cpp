#include "drill/protocols/protocol.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <boost/asio/local/stream_protocol.hpp>

#include "drill/protocols/sqs/codec.hpp"
#include "drill/protocols/sqs/wire_format.hpp"
#include "servers/sqs/server.hpp"

namespace outboxlab::drill::sqs {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;
using servers::sqs::moto_server;

struct declared_queue {
  located name;
  std::map<std::string, std::string> attributes = {};
};

void make_queue(const moto_server& server, declared_queue queue) {
  if (queue.name.text.ends_with(".fifo")) {
    queue.attributes.emplace("FifoQueue", "true");
  }
  server.call("CreateQueue", "", {{"QueueName", queue.name.text}, {"Attributes", queue.attributes}});
}

/// The queues of the key `queues`. One with a dead-letter queue comes after the others, as that must exist first.
std::vector<declared_queue> queues_in(const files::entry* listed) {
  std::vector<declared_queue> queues;
  if (listed != nullptr && listed->node->is_table()) {
    for (const files::entry& each : files::entries_of(listed->table())) {
      declared_queue& added = queues.emplace_back(declared_queue{{each.path, each.where}});
      for (const files::entry& attribute : files::entries_of(each.table())) {
        if (attribute.path == "fifo") {
          throw each.error(fmt::format(R"(has a dot in its name, so write it in quotes: "{}.fifo")", each.path));
        }
        added.attributes[attribute.path] = attribute.any_text();
      }
    }
  } else if (listed != nullptr) {
    std::ranges::for_each(listed->items(), [&queues](const files::entry& each) {
      queues.push_back({{each.text(), each.where}});
    });
  }
  std::ranges::stable_partition(queues,
                                [](const declared_queue& each) { return !each.attributes.contains("RedrivePolicy"); });
  return queues;
}

/// What each run starts with: the file's queues, and whatever the requests of `setup` have made.
struct first_state {
  std::string region;
  std::vector<declared_queue> queues;
  std::vector<std::string> requests = {};

  void restore(const moto_server& server) const {
    server.reset();
    for (const declared_queue& each : queues) {
      try {
        make_queue(server, each);
      } catch (const std::runtime_error& refusal) {
        throw input_error(each.name.where, refusal.what());
      }
    }
    std::ranges::for_each(requests, [&server](const std::string& each) { server.exchange(each); });
  }
};

endpoint endpoint_of(const moto_server& server, const std::string& region, sqs_memory shared) {
  shared.call = std::bind_front(&moto_server::call, &server);
  const auto attach = [region, memory = std::make_shared<sqs_memory>(std::move(shared))](const program_link& link) {
    const std::string url = fmt::format("http://{}:{}", link.host, link.port);
    // The user's own credentials are replaced, so that no program can use them on the real AWS.
    return attachment{url,
                      {{"AWS_ENDPOINT_URL", url},
                       {"AWS_ENDPOINT_URL_SQS", url},
                       {"AWS_REGION", region},
                       {"AWS_DEFAULT_REGION", region},
                       {"AWS_ACCESS_KEY_ID", "test"},
                       {"AWS_SECRET_ACCESS_KEY", "test"}},
                      [link, memory] { return make_codec(link.messages, link.notes, *memory, link.is_application); },
                      {"AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_SESSION_TOKEN"}};
  };
  return {server_role::broker, {asio::local::stream_protocol::endpoint(server.socket())}, attach};
}

/// One worker's own server. It is never restarted, as SQS does not lose messages, and moto would.
class own_server final : public broker_part {
 public:
  own_server(const moto_server& server, const first_state& first) : server_(server), first_(first) {}

  void reset() override { first_.restore(server_); }

  endpoint open_endpoint() override {
    const auto note_consumer = [this](const std::string& queue, bool by_application, sim::duration visibility) {
      const std::scoped_lock lock(guard_);
      consumer& known = consumers_[queue];
      known = {known.is_application || by_application, std::max(known.longest_visibility, visibility)};
    };
    return endpoint_of(server_, first_.region, {.on_consumer = note_consumer});
  }

  void ensure(const std::string& queue) override {
    if (!all_queues().contains(queue)) {
      make_queue(server_, {{queue}});
    }
  }

  void publish(const outgoing_message& message) override {
    json sent{{"MessageBody", message.body}};
    if (message.queue.ends_with(".fifo")) {
      sent.update({{"MessageGroupId", message.key}, {"MessageDeduplicationId", message.id}});
    }
    server_.call("SendMessage", message.queue, sent);
  }

  std::vector<std::string> drain(const std::string& queue) override {
    std::vector<std::string> messages;
    const json wanted{{"MaxNumberOfMessages", 10}, {"WaitTimeSeconds", 0}, {"MessageAttributeNames", {"All"}}};
    for (json batch; !(batch = server_.call("ReceiveMessage", queue, wanted)["Messages"]).empty();) {
      for (const json& each : batch) {
        messages.push_back(boost::join(values_of(each, "Body"), " "));
        server_.call("DeleteMessage", queue, {{"ReceiptHandle", each["ReceiptHandle"]}});
      }
    }
    return messages;
  }

  std::vector<std::string> unread_queues() override {
    std::vector<std::string> unread;
    std::ranges::copy_if(all_queues(), std::back_inserter(unread),
                         [known = consumers()](const std::string& each) { return !known.contains(each); });
    return unread;
  }

  std::optional<backlog> work_left() override {
    const std::map<std::string, consumer> known = consumers();
    for (const std::string& queue : all_queues()) {
      const auto reader = known.find(queue);
      const json attributes = server_.call("GetQueueAttributes", queue, {{"AttributeNames", {"All"}}})["Attributes"];
      const auto count = [&attributes](const char* name) {
        return std::strtol(text_at(attributes, name).c_str(), nullptr, 10);
      };
      if (count("ApproximateNumberOfMessagesDelayed") > 0) {
        return backlog{"a message waits for its delay in the queue " + queue, 15min};
      }
      if (reader == known.end() || !reader->second.is_application) {
        continue;
      }
      if (count("ApproximateNumberOfMessagesNotVisible") > 0) {
        return backlog{"a message of the queue " + queue + " has been received, but not deleted",
                       std::max<sim::duration>(reader->second.longest_visibility,
                                               std::chrono::seconds(count("VisibilityTimeout")))};
      }
      if (count("ApproximateNumberOfMessages") > 0) {
        return backlog{"the queue " + queue + " is not empty"};
      }
    }
    return std::nullopt;
  }

 private:
  struct consumer {
    bool is_application = false;
    sim::duration longest_visibility{};
  };

  [[nodiscard]] std::set<std::string> all_queues() const {
    std::set<std::string> names;
    for (const std::string& url : server_.call("ListQueues", "", {}).value("QueueUrls", std::vector<std::string>())) {
      names.insert(url.substr(url.rfind('/') + 1));
    }
    return names;
  }

  std::map<std::string, consumer> consumers() {
    const std::scoped_lock lock(guard_);
    return consumers_;
  }

  const moto_server& server_;
  const first_state& first_;
  std::mutex guard_;
  /// The queues that programs have received from.
  std::map<std::string, consumer> consumers_;
};

/// A server for each worker. `setup` uses the first worker's, and each reset repeats its requests.
class sqs_server final : public server {
 public:
  explicit sqs_server(const server_settings& settings)
      : settings_(settings), first_{settings.text_of("region", "us-east-1"), queues_in(settings["queues"])} {
    if (first_.region.empty() || !boost::all(first_.region, boost::is_alnum() || boost::is_any_of("-"))) {
      throw settings["region"]->error(R"(must be the name of a region, such as "eu-west-1")");
    }
  }

  std::size_t check(std::size_t workers) override {
    moto_server::program();
    return workers;
  }

  void start(std::size_t workers, const progress& report) override {
    servers_ = start_together(workers, report, [this](std::size_t number, const progress& own_report) {
      return std::make_unique<moto_server>(first_.region, settings_.confinements_for(number), own_report);
    });
    first_.restore(*servers_.front());
  }

  std::optional<endpoint> endpoint_for_setup() override {
    return endpoint_of(*servers_.front(), first_.region,
                       {.on_request = [this](std::string_view bytes) { first_.requests.emplace_back(bytes); }});
  }

  std::unique_ptr<server_part> make_part(std::size_t number) override {
    return std::make_unique<own_server>(*servers_.at(number - 1), first_);
  }

 private:
  server_settings settings_;
  first_state first_;
  std::vector<std::unique_ptr<moto_server>> servers_;
};

toml::table keys_for(const compose_server& service) {
  toml::table keys{{"region", service.first_of({"AWS_DEFAULT_REGION", "DEFAULT_REGION", "AWS_REGION"}, "us-east-1")}};
  if (service.image != "localstack") {
    keys.insert("port", service.image == "moto" ? 5000 : 9324);
  }
  return keys;
}

}  // namespace
}  // namespace outboxlab::drill::sqs

namespace outboxlab::drill {

extern const protocol sqs_protocol{.title = "SQS",
                                   .role = server_role::broker,
                                   .kind = "sqs",
                                   .usual_port = 4566,
                                   .keys = {"queues", "region"},
                                   .images = {"localstack", "elasticmq", "elasticmq-native", "moto"},
                                   .keys_for = sqs::keys_for,
                                   .variables = "AWS_ENDPOINT_URL",
                                   .without_tls = "an endpoint with http://, not https://",
                                   .how_to = {.confirm = "wait for the reply, and for a batch, look at its list Failed",
                                              .retry = "delete a message only if its handler has succeeded; SQS then "
                                                       "delivers it again after its visibility timeout"},
                                   .queue_key = "queue",
                                   .publish_calls = {"sqs SendMessage", "sqs SendMessageBatch"},
                                   .delivery_calls = {"sqs ReceiveMessage"},
                                   .make_server = make<sqs::sqs_server>};

}  // namespace outboxlab::drill
