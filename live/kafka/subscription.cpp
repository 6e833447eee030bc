#include "live/kafka/topic.hpp"
#include "live/runtime/payload.hpp"

namespace outboxlab::live::kafka {

class log_subscription final : public subscription {
 public:
  log_subscription(const link& via, topic& to, std::uint16_t group)
      : channel_(via), topic_(to), config_(to.design_.consumer), group_(group) {
    via.client.on_crash([this] { member_.reset(); });
    via.runtime.launch(keep_polling());
    to.members_.emplace_back([this]() -> member& { return *join(); });
  }

  awaitable<result<deliveries>> receive(std::size_t most) override {
    const std::weak_ptr<member> as = join();
    busy_since_.reset();
    const server_work<deliveries> work = [this, as, most](call& made) { return take(as, made, most); };
    result<deliveries> received = co_await channel_.ask<deliveries>(operations::receive, message_id::none, work);
    member_->settle_taken(received.has_value());
    if (received && config_.max_poll > 0s) {
      busy_since_ = host().now();
    }
    co_return received;
  }

  awaitable<result<done>> acknowledge(const delivery& handled) override {
    return channel_.ask<done>(
        operations::acknowledge, handled.payload.id,
        [this, as = std::weak_ptr(member_), handled](call& /*made*/) { return commit(as.lock(), handled); });
  }

  awaitable<result<done>> requeue(const delivery& /*failed*/, duration /*after*/) override {
    not_offered("a delayed record");
  }

  awaitable<result<done>> dead_letter(const delivery& failed) override {
    return channel_.ask<done>(operations::dead_letter, failed.payload.id,
                              [this, failed](call& /*made*/) { return set_aside(failed); });
  }

  awaitable<void> close() override {
    join()->leave();
    member_.reset();
    co_return;
  }

 private:
  static constexpr duration interval = 2ms;

  [[nodiscard]] sim::node& host() const { return channel_.client(); }

  const std::shared_ptr<member>& join() {
    if (!member_) {
      const std::string session = std::to_string(config_.session / 1ms);
      // Kafka sorts members by client id, so with these ids it assigns the partitions as the model does.
      const properties settings{
          {"group.id", topic_.group_name(group_)},
          {"client.id", fmt::format("node-{:03}", number(host().id()))},
          {"partition.assignment.strategy", "roundrobin"},
          {"session.timeout.ms", session},
          {"max.poll.interval.ms", session},
          {"heartbeat.interval.ms", "50"},
          {"isolation.level",
           config_.isolation == isolation_level::read_committed ? "read_committed" : "read_uncommitted"}};
      member_ = std::make_shared<member>(topic_.brokers_, topic_.name_, settings, topic_.generations_);
    }
    return member_;
  }

  /// Polls while the node is reachable. A paused node does not stop librdkafka's heartbeats. So this loop stops polling
  /// instead, and librdkafka leaves the group one session timeout later. The loop also stops polling when a handler is
  /// about to exceed max_poll.
  awaitable<void> keep_polling() {
    for (;;) {
      const bool overruns = busy_since_ && host().now() > *busy_since_ + config_.max_poll - config_.session;
      if (member_ && host().reachable() && !channel_.server().cut_off() && !overruns) {
        member_->poll();
      }
      co_await channel_.runtime().sleep_until(host().now() + interval);
    }
  }

  awaitable<result<deliveries>> take(std::weak_ptr<member> as, call& made, std::size_t most) {
    // As in the model, a poll should see every confirmed record, so wait a while for librdkafka's background fetch.
    const instant no_longer = host().now() + 300ms;
    deliveries taken;
    while (made.awaited() && !as.expired()) {
      if (host().now() > no_longer || member_->has_reached(topic_.ends_)) {
        taken = member_->take(most);
      }
      if (!taken.empty()) {
        made.about = taken.front().payload.id;
        break;
      }
      co_await channel_.runtime().sleep_until(host().now() + interval);
    }
    for (const delivery& each : taken) {
      const bool is_new = topic_.ever_offered_.emplace(group_, each.lane, each.receipt).second;
      note(is_new ? events::offered : events::fetched_again, each.payload);
    }
    co_return taken;
  }

  awaitable<result<done>> commit(std::shared_ptr<member> as, delivery handled) {
    if (as != nullptr && as->acknowledge(handled)) {
      note(events::acknowledged, handled.payload);
    }
    co_return done{};
  }

  awaitable<result<done>> set_aside(delivery failed) {
    topic_.cluster_.append({.topic = topic_.dead_letters_of(group_), .value = payload_of(failed.payload)});
    note(events::dead_lettered, failed.payload);
    co_return done{};
  }

  void note(const sim::event_kind& kind, const message& about) const {
    host().record({.kind = &kind, .message = about.id, .key = about.key, .group = group_});
  }

  channel channel_;
  topic& topic_;
  const consumer_config& config_;
  std::uint16_t group_;
  std::shared_ptr<member> member_;
  /// When the last poll returned. It is set only while that poll's messages are being handled, and only with max_poll.
  std::optional<instant> busy_since_;
};

std::unique_ptr<subscription> topic::subscribe(const link& via, std::uint16_t group) {
  return std::make_unique<log_subscription>(via, *this, group);
}

}  // namespace outboxlab::live::kafka
