#include "drill/protocols/rabbitmq/virtual_host.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <ranges>
#include <thread>

#include "servers/rabbitmq/connection.hpp"

namespace outboxlab::drill::rabbitmq {
namespace {

class virtual_host final : public broker_part {
 public:
  virtual_host(broker_login server, std::string name, const known_queues& of_setup, const worker_clock& time,
               servers::rabbitmq_server* own_server)
      : server_(std::move(server)),
        name_(std::move(name)),
        declarations_of_setup_(of_setup.declarations),
        queues_(of_setup, &time),
        time_(time),
        own_server_(own_server) {
    repeat_setup();
  }

  [[nodiscard]] bool can_restart() const override { return own_server_ != nullptr; }

  void restart() override {
    own_server_->crash_and_restart();
    has_restarted_ = true;
    const std::scoped_lock lock(guard_);
    connection_.reset();
  }

  bool is_back() override { return own_server_->is_up(); }

  void reset() override {
    const known_queues known = queues_.look();
    for (const std::string& each : known.consumed) {
      if (!known.streams.contains(each)) {
        wait_for_consumers_to_go(each);
      }
    }
    const auto empty = [&](const std::string& queue) {
      // A stream cannot be purged, so it is deleted.
      const auto action = known.streams.contains(queue) ? &connection::remove : &connection::purge;
      if (!attempt([&](connection& broker) { (broker.*action)(queue); })) {
        queues_.forget(queue);
      }
    };
    // First empty the queues that have a dead-letter exchange, as their expired messages move to the other queues.
    std::ranges::for_each(known.dead_lettering | std::views::keys, empty);
    std::ranges::for_each(known.declared, empty);
    // A restart has removed whatever `setup` declared as not durable.
    if (std::exchange(has_restarted_, false) || !known.streams.empty()) {
      repeat_setup();
    }
  }

  endpoint open_endpoint() override {
    return endpoint_of(server_, name_, queues_, std::bind_front(&virtual_host::send, this));
  }

  void ensure(const std::string& queue) override {
    if (!attempt([&queue](connection& broker) { broker.count(queue); })) {
      attempt([&queue](connection& broker) { broker.declare(queue, {}); });
    }
    queues_.note_queue(queue);
  }

  void publish(const outgoing_message& message) override {
    const amqp_basic_properties_t properties{
        ._flags = AMQP_BASIC_CONTENT_TYPE_FLAG | AMQP_BASIC_DELIVERY_MODE_FLAG | AMQP_BASIC_MESSAGE_ID_FLAG,
        .content_type = bytes_of("application/json"),
        .delivery_mode = AMQP_DELIVERY_PERSISTENT,
        .message_id = bytes_of(message.id)};
    send({message.exchange, message.queue, encoded(properties), message.body});
  }

  std::vector<std::string> drain(const std::string& queue) override {
    std::vector<std::string> messages;
    attempt([&](connection& broker) {
      while (const std::optional<fetched> next = broker.get(queue)) {
        messages.push_back(next->labels + " " + next->body);
        broker.acknowledge(next->tag);
      }
    });
    return messages;
  }

  std::optional<backlog> work_left() override {
    const known_queues known = queues_.look();
    if (std::optional<backlog> waiting = held_by_timer(known)) {
      return waiting;
    }
    // Skip streams: a stream is never empty, and pushes its messages to its consumers at once.
    for (const std::string& each : known.consumed) {
      if (!known.streams.contains(each) && size_of(each).ready > 0) {
        return backlog{"the queue " + each + " is not empty"};
      }
    }
    return std::nullopt;
  }

  std::vector<std::string> unread_queues() override {
    std::vector<std::string> unread;
    const known_queues known = queues_.look();
    std::ranges::set_difference(known.declared, known.consumed, std::back_inserter(unread));
    return unread;
  }

 private:
  void send(const amqp_message& sent) {
    const bool confirmed = attempt([&sent](connection& broker) {
      broker.publish(sent);
      pollfd answer{broker.socket(), POLLIN, 0};
      std::optional<notice> said = broker.next_notice();
      while (!said && ::poll(&answer, 1, 30'000) != 0) {
        said = broker.next_notice();
      }
      if (!said || said->is != notice::kind::confirmed) {
        throw std::runtime_error("no confirm");
      }
    });
    if (!confirmed) {
      throw std::runtime_error("RabbitMQ has refused a message for the exchange \"" + sent.exchange + "\"");
    }
  }

  void repeat_setup() {
    for (const std::string& each : declarations_of_setup_) {
      attempt([&each](connection& broker) { broker.declare(std::string_view(each)); });
      // Reconnect, as the broker's answer to the declaration is still unread.
      connection_.reset();
    }
  }

  queue_size size_of(const std::string& queue) {
    queue_size size;
    attempt([&](connection& broker) { size = broker.count(queue); });
    return size;
  }

  /// Waits until a queue has no consumers. Only then has the broker requeued the last run's unacknowledged messages.
  void wait_for_consumers_to_go(const std::string& queue) {
    for (int looks = 0; looks < 500 && size_of(queue).consumers > 0; ++looks) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }

  /// Finds a message that waits for a timer. The message is either in a delayed exchange, or waits for a TTL that will
  /// dead-letter it. Programs use such a TTL to delay a retry.
  std::optional<backlog> held_by_timer(const known_queues& known) {
    for (const auto& [queue, own_ttl] : known.dead_lettering) {
      const std::optional<std::chrono::milliseconds> ttl = own_ttl ? own_ttl : known.longest_expiration;
      if (ttl && !known.consumed.contains(queue) && size_of(queue).ready > 0) {
        return backlog{fmt::format("a copy waits in the queue {}, for up to {}", queue, sim::exact_text(*ttl)), *ttl};
      }
    }
    const auto left = std::chrono::ceil<std::chrono::seconds>(known.delayed_until - time_.now());
    if (left.count() > 0) {
      return backlog{"a copy with the header x-delay waits for " + sim::exact_text(left) + " more", left};
    }
    return std::nullopt;
  }

  /// Runs an action on the lab's own connection. Returns false if the broker refuses, as it does for a deleted queue.
  bool attempt(const std::function<void(connection&)>& action) {
    const std::scoped_lock lock(guard_);
    if (!connection_) {
      connection_.emplace(server_.url(server_.host, server_.port, name_)).ask_for_confirms();
    }
    try {
      action(*connection_);
      return true;
    } catch (const std::runtime_error& /*refusal*/) {
      connection_.reset();
      return false;
    }
  }

  broker_login server_;
  std::string name_;
  std::vector<std::string> declarations_of_setup_;
  queue_book queues_;
  const worker_clock& time_;
  servers::rabbitmq_server* own_server_;
  bool has_restarted_ = false;
  std::mutex guard_;
  std::optional<connection> connection_;
};

}  // namespace

endpoint endpoint_of(const broker_login& server, const std::string& name, queue_book& queues,
                     const publisher& publish) {
  const auto attach = [=, &queues](const program_link& link) {
    const std::string url = server.url(link.host, link.port, name);
    return attachment{url, {{"AMQP_URL", url}}, [=, &queues] {
                        return make_codec(link.messages, link.notes, queues, publish, link.is_application);
                      }};
  };
  return {server_role::broker, {address_of(server.host, std::to_string(server.port))}, attach};
}

std::unique_ptr<broker_part> open_virtual_host(const broker_login& server, const std::string& name,
                                               const known_queues& of_setup, const worker_clock& time,
                                               servers::rabbitmq_server* own_server) {
  return std::make_unique<virtual_host>(server, name, of_setup, time, own_server);
}

}  // namespace outboxlab::drill::rabbitmq
