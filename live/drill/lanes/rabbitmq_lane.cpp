#include <poll.h>

#include <mutex>

#include "live/drill/lanes/lane_broker.hpp"
#include "live/rabbitmq/connection.hpp"
#include "live/wire/amqp_codec.hpp"

namespace outboxlab::live::drill {
namespace {

class virtual_host final : public lane_broker {
 public:
  virtual_host(std::string url, const wire::traffic_notes& setup) : url_(std::move(url)) {
    for (const std::string& each : setup.declarations) {
      attempt([&each](rabbitmq::connection& broker) { broker.declare(std::string_view(each)); });
      // Its answer is still unread.
      connection_.reset();
    }
    learn(setup);
  }

  void learn(const wire::traffic_notes& seen) override {
    const std::scoped_lock lock(guard_);
    queues_.insert(seen.queues.begin(), seen.queues.end());
    consumed_.insert(seen.consumed_queues.begin(), seen.consumed_queues.end());
    // The broker names these itself, and they go with their connections.
    std::erase_if(consumed_, [](const std::string& each) { return each.empty() || each.starts_with("amq."); });
    queues_.erase("");
  }

  void reset() override {
    std::erase_if(queues_, [this](const std::string& each) {
      return !attempt([&each](rabbitmq::connection& broker) { broker.purge(each); });
    });
  }

  void ensure(const std::string& queue) override {
    if (!attempt([&queue](rabbitmq::connection& broker) { broker.count(queue); })) {
      attempt([&queue](rabbitmq::connection& broker) { broker.declare(queue, {}); });
    }
    learn({.queues = {queue}});
  }

  [[nodiscard]] wire::broker_message message_for(const sending& how, const std::string& /*key*/, const std::string& id,
                                                 const std::string& body) const override {
    const amqp_basic_properties_t properties{
        ._flags = AMQP_BASIC_CONTENT_TYPE_FLAG | AMQP_BASIC_DELIVERY_MODE_FLAG | AMQP_BASIC_MESSAGE_ID_FLAG,
        .content_type = wire::bytes_of("application/json"),
        .delivery_mode = AMQP_DELIVERY_PERSISTENT,
        .message_id = wire::bytes_of(id)};
    return wire::amqp_message{how.exchange, how.target.text, wire::encoded(properties), body};
  }

  void publish(const wire::broker_message& message) override {
    const auto& sent = std::get<wire::amqp_message>(message);
    const bool confirmed = attempt([&sent](rabbitmq::connection& broker) {
      broker.publish(sent);
      pollfd answer{broker.socket(), POLLIN, 0};
      std::optional<rabbitmq::notice> said = broker.next_notice();
      while (!said && ::poll(&answer, 1, 30'000) != 0) {
        said = broker.next_notice();
      }
      if (!said || said->is != rabbitmq::notice::kind::confirmed) {
        throw std::runtime_error("no confirm");
      }
    });
    if (!confirmed) {
      throw std::runtime_error("RabbitMQ has refused a message for the exchange \"" + sent.exchange + "\"");
    }
  }

  std::vector<std::string> drain(const std::string& queue) override {
    std::vector<std::string> messages;
    attempt([&](rabbitmq::connection& broker) {
      while (const std::optional<rabbitmq::fetched> next = broker.get(queue)) {
        messages.push_back(next->labels + " " + next->body);
        broker.acknowledge(next->tag);
      }
    });
    return messages;
  }

  std::optional<std::string> work_left() override {
    for (const std::string& each : consumed_) {
      std::size_t ready = 0;
      attempt([&](rabbitmq::connection& broker) { ready = broker.count(each); });
      if (ready > 0) {
        return "the queue " + each + " is not empty";
      }
    }
    return std::nullopt;
  }

  std::vector<std::string> unread_queues() override {
    std::vector<std::string> unread;
    std::ranges::set_difference(queues_, consumed_, std::back_inserter(unread));
    return unread;
  }

 private:
  /// False if the broker has refused, as for a queue that has gone with its consumer.
  bool attempt(const std::function<void(rabbitmq::connection&)>& call) {
    const std::scoped_lock lock(guard_);
    if (!connection_) {
      connection_.emplace(url_).ask_for_confirms();
    }
    try {
      call(*connection_);
      return true;
    } catch (const std::runtime_error& /*refusal*/) {
      connection_.reset();
      return false;
    }
  }

  std::mutex guard_;
  std::string url_;
  std::optional<rabbitmq::connection> connection_;
  std::set<std::string> queues_;
  std::set<std::string> consumed_;
};

}  // namespace

std::unique_ptr<lane_broker> rabbitmq_lane(std::string url, const wire::traffic_notes& setup) {
  return std::make_unique<virtual_host>(std::move(url), setup);
}

}  // namespace outboxlab::live::drill
