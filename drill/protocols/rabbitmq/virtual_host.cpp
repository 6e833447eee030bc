#include <fmt/format.h>
#include <poll.h>

#include <mutex>
#include <ranges>
#include <thread>

#include "drill/protocols/parts.hpp"
#include "servers/rabbitmq/connection.hpp"
#include "servers/rabbitmq/frames.hpp"

namespace outboxlab::live::drill {
namespace {

class virtual_host final : public lane_broker {
 public:
  virtual_host(std::string url, const wire::traffic_notes& setup)
      : url_(std::move(url)), declarations_of_setup_(setup.declarations) {
    repeat_setup();
    learn(setup);
  }

  void learn(const wire::traffic_notes& seen) override {
    const std::scoped_lock lock(guard_);
    queues_.insert(seen.queues.begin(), seen.queues.end());
    consumed_.insert(seen.consumed_queues.begin(), seen.consumed_queues.end());
    streams_.insert(seen.streams.begin(), seen.streams.end());
    dead_lettering_.insert(seen.dead_lettering_queues.begin(), seen.dead_lettering_queues.end());
    longest_expiration_ = std::max(longest_expiration_, seen.longest_expiration);
    delayed_until_ = std::max(delayed_until_, seen.delayed_until);
    // The broker names these itself, and they go with their connections.
    std::erase_if(consumed_, [](const std::string& each) { return each.empty() || each.starts_with("amq."); });
    queues_.erase("");
  }

  void reset() override {
    std::ranges::for_each(consumed_, std::bind_front(&virtual_host::wait_for_consumers_to_go, this));
    // A stream cannot be purged.
    for (const std::string& each : streams_) {
      attempt([&each](rabbitmq::connection& broker) { broker.remove(each); });
    }
    const auto purge = [this](const std::string& queue) {
      return streams_.contains(queue) || attempt([&queue](rabbitmq::connection& broker) { broker.purge(queue); });
    };
    // These first, as they feed the others.
    std::ranges::for_each(dead_lettering_ | std::views::keys, purge);
    std::erase_if(queues_, std::not_fn(purge));
    if (!streams_.empty()) {
      repeat_setup();
    }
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

  std::optional<backlog> work_left() override {
    if (std::optional<backlog> waiting = held_by_timer()) {
      return waiting;
    }
    // A stream keeps its messages, and pushes them to its consumers at once.
    for (const std::string& each : consumed_) {
      if (!streams_.contains(each) && size_of(each).ready > 0) {
        return backlog{"the queue " + each + " is not empty"};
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
  void repeat_setup() {
    for (const std::string& each : declarations_of_setup_) {
      attempt([&each](rabbitmq::connection& broker) { broker.declare(std::string_view(each)); });
      // Its answer is still unread.
      connection_.reset();
    }
  }

  rabbitmq::queue_size size_of(const std::string& queue) {
    rabbitmq::queue_size size;
    attempt([&](rabbitmq::connection& broker) { size = broker.count(queue); });
    return size;
  }

  /// What the last run's consumers had not acknowledged comes back only when the broker has seen them go.
  void wait_for_consumers_to_go(const std::string& queue) {
    for (int looks = 0; looks < 500 && !streams_.contains(queue) && size_of(queue).consumers > 0; ++looks) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }

  /// A copy that will be dead-lettered when it expires, which is how programs delay a retry; or one that a delayed
  /// exchange holds.
  std::optional<backlog> held_by_timer() {
    for (const auto& [queue, own_ttl] : dead_lettering_) {
      const std::optional<std::chrono::milliseconds> ttl = own_ttl ? own_ttl : longest_expiration_;
      if (ttl && !consumed_.contains(queue) && size_of(queue).ready > 0) {
        return backlog{fmt::format("a copy waits in the queue {}, for up to {}", queue, sim::exact_text(*ttl)), *ttl};
      }
    }
    const auto left = std::chrono::ceil<std::chrono::seconds>(delayed_until_ - std::chrono::steady_clock::now());
    if (left.count() > 0) {
      return backlog{"a copy with the header x-delay waits for " + sim::exact_text(left) + " more", left};
    }
    return std::nullopt;
  }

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
  std::vector<std::string> declarations_of_setup_;
  std::optional<rabbitmq::connection> connection_;
  std::set<std::string> queues_;
  std::set<std::string> consumed_;
  std::set<std::string> streams_;
  std::map<std::string, std::optional<std::chrono::milliseconds>> dead_lettering_;
  std::optional<std::chrono::milliseconds> longest_expiration_;
  std::chrono::steady_clock::time_point delayed_until_;
};

}  // namespace

std::unique_ptr<lane_broker> rabbitmq_lane(std::string url, const wire::traffic_notes& setup) {
  return std::make_unique<virtual_host>(std::move(url), setup);
}

}  // namespace outboxlab::live::drill
