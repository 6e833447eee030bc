#include "live/rabbitmq/sender.hpp"
#include "live/rabbitmq/topic.hpp"
#include "live/runtime/channel.hpp"
#include "live/runtime/payload.hpp"
#include "model/families/outbox/events.hpp"
#include "model/families/outbox/operations.hpp"

namespace outboxlab::live::rabbitmq {
namespace {

/// A consumer's connection, and the deliveries that go back to the queue when it closes.
class consumer_session {
 public:
  consumer_session(sim::node& holder, topic& queues, std::uint16_t group, std::uint32_t serial)
      : holder_(holder), topic_(queues), group_(group), serial_(serial), connection_(queues.url()) {}
  consumer_session(const consumer_session&) = delete;
  consumer_session& operator=(const consumer_session&) = delete;
  ~consumer_session() {
    std::ranges::for_each(held_, [this](const auto& each) { forget(each.second); });
  }

  deliveries take(std::size_t most) {
    deliveries taken;
    std::optional<fetched> next;
    while (taken.size() < most && (next = connection_.get(topic_.queue_of(group_)))) {
      delivery& made = taken.emplace_back(read_payload(next->body));
      made.generation = serial_;
      made.receipt = next->tag;
      held_.emplace(made.receipt, made.payload.id);
      topic_.unacknowledged.emplace(group_, made.payload.id);
      record(next->redelivered ? events::offered_again : events::offered, made.payload.id);
    }
    return taken;
  }

  /// Acknowledges a delivery only if this session holds it, because RabbitMQ closes the channel on an unknown tag.
  void acknowledge(const delivery& handled) {
    if (handled.generation == serial_ && held_.erase(handled.receipt) > 0) {
      connection_.acknowledge(handled.receipt);
      forget(handled.payload.id);
      record(events::acknowledged, handled.payload.id);
    }
  }

 private:
  void forget(message_id id) { topic_.unacknowledged.erase(topic_.unacknowledged.find({group_, id})); }
  void record(const sim::event_kind& kind, message_id about) const {
    holder_.record({.kind = &kind, .message = about, .group = group_});
  }

  sim::node& holder_;
  topic& topic_;
  std::uint16_t group_;
  std::uint32_t serial_;
  rabbitmq::connection connection_;
  std::map<std::uint64_t, message_id> held_;
};

class real_subscription final : public subscription {
 public:
  real_subscription(const link& via, topic& queues, const design& config, std::uint16_t group)
      // The model hangs up even before its first delivery. To match it, always return something to close, even null.
      : channel_(via, [this] { return std::make_shared<std::shared_ptr<consumer_session>>(std::move(session_)); }),
        topic_(queues),
        group_(group),
        sender_(via.runtime.io(), queues.url()) {
    via.client.on_start([this] { missed_beats_ = 0; });
    via.runtime.launch(watch_heartbeats(config.consumer.session));
  }

  awaitable<result<deliveries>> receive(std::size_t most) override {
    return channel_.ask<deliveries>(operations::receive, message_id::none,
                                    [this, most](call& made) { return poll(made, most); });
  }

  awaitable<result<done>> acknowledge(const delivery& handled) override {
    return channel_.ask<done>(
        operations::acknowledge, handled.payload.id,
        [on = std::weak_ptr(session_), handled](call& /*made*/) { return acknowledge_on(on.lock(), handled); });
  }

  awaitable<result<done>> requeue(const delivery& failed, duration after) override {
    return copy(operations::requeue, failed, topic_.delay_of(group_, after),
                {&events::requeued, failed.payload.id, {}, after.count()});
  }

  awaitable<result<done>> dead_letter(const delivery& failed) override {
    return copy(operations::dead_letter, failed, topic_.dead_letters_of(group_),
                {&events::dead_lettered, failed.payload.id, failed.payload.key, 0, {}, group_});
  }

 private:
  [[nodiscard]] sim::node& host() const { return channel_.client(); }

  // Polls with basic.get, because the sequencer could not hold back a delivery that RabbitMQ pushes.
  awaitable<result<deliveries>> poll(call& made, std::size_t most) {
    constexpr duration interval = 5ms;
    deliveries taken;
    while (made.awaited()) {
      if (missed_beats_ < beats_per_session && channel_.server().reachable()) {
        session_ = session_ ? session_ : std::make_shared<consumer_session>(host(), topic_, group_, ++sessions_opened_);
        taken = session_->take(most);
      }
      if (!taken.empty()) {
        made.about = taken.front().payload.id;
        break;
      }
      co_await channel_.runtime().sleep_until(host().now() + interval);
    }
    co_return taken;
  }

  static awaitable<result<done>> acknowledge_on(std::shared_ptr<consumer_session> on, delivery handled) {
    if (on != nullptr) {
      on->acknowledge(handled);
    }
    co_return done{};
  }

  awaitable<result<done>> copy(const sim::operation& what, const delivery& failed, const std::string& queue,
                               const sim::event& outcome) {
    const envelope sent{{queue}, payload_of(failed.payload, failed.attempts)};
    return channel_.ask<done>(what, failed.payload.id,
                              [this, sent, outcome](call& /*made*/) { return send(sent, outcome); });
  }

  awaitable<result<done>> send(envelope sent, sim::event outcome) {
    const notice::kind answer = co_await sender_.send(std::move(sent));
    if (answer != notice::kind::confirmed) {
      co_return failure::refused;
    }
    host().record(outcome);
    co_return done{};
  }

  /// Closes the connection after missed heartbeats. RabbitMQ's own heartbeat timeout never fires, because pausing a
  /// node pauses only a coroutine.
  awaitable<void> watch_heartbeats(duration session) {
    for (;;) {
      co_await channel_.runtime().sleep_until(host().now() + session / beats_per_session);
      missed_beats_ = host().reachable() && !channel_.server().cut_off() ? 0 : missed_beats_ + 1;
      if (missed_beats_ >= beats_per_session) {
        session_.reset();
      }
    }
  }

  static constexpr int beats_per_session = 3;

  channel channel_;
  topic& topic_;
  std::uint16_t group_;
  sender sender_;
  std::shared_ptr<consumer_session> session_;
  std::uint32_t sessions_opened_ = 0;
  int missed_beats_ = 0;
};

}  // namespace

std::unique_ptr<subscription> topic::subscribe(const link& via, std::uint16_t group) {
  return std::make_unique<real_subscription>(via, *this, design_, group);
}

}  // namespace outboxlab::live::rabbitmq
