#include "model/broker/broker.hpp"
#include "model/broker/events.hpp"
#include "model/broker/operations.hpp"

namespace outboxlab::model {
namespace {

class subscription_link final : public subscription {
 public:
  subscription_link(sim::node& from, topic& to, topic::reader& as, group& joined)
      : channel_({from, to.host(), as.config.costs.network, as.config.costs.timeout, [this] { hang_up(); }}),
        topic_(to),
        reader_(as),
        group_(joined),
        has_connection_(to.config().ties_deliveries_to_connections()),
        trust_length_(as.config.lease_trust),
        trust_(from, sim::lease::clock::monotonic) {
    from.on_start([this, &from, interval = as.config.session / 3] {
      evicted_ = false;
      last_poll_.reset();
      renew_trust();
      from.spawn(beat(interval));
    });
    from.on_crash([this] { hang_up(); });
  }

  [[nodiscard]] bool trusts(const delivery& /*held*/) const override { return trust_length_ == 0s || trust_.held(); }

  awaitable<result<ownership_status>> confirm(const delivery& held) override {
    return channel_.ask<ownership_status>(
        operations::confirm_owner, held.payload.id, 0s, [this, who = identity_of(channel_), held](const auto& answer) {
          answer.send(group_.heartbeat(who) ? group_.ownership_of(held) : ownership_status::lost);
        });
  }

  awaitable<result<deliveries>> receive(std::size_t most) override {
    return reader_.config.max_poll > 0s ? timed_poll(most) : poll(most);
  }

  awaitable<result<done>> acknowledge(const delivery& handled) override {
    return perform(operations::acknowledge, handled.payload.id,
                   [this, who = identity_of(channel_), handled] { group_.acknowledge(who, handled); });
  }

  awaitable<result<done>> requeue(const delivery& failed, duration after) override {
    return perform(operations::requeue, failed.payload.id, [this, failed, after] {
      topic_.requeue(reader_, failed, after);
      channel_.link().client.record({&events::requeued, failed.payload.id, {}, after.count()});
    });
  }

  awaitable<result<done>> dead_letter(const delivery& failed) override {
    return perform(operations::dead_letter, failed.payload.id,
                   [this, failed] { topic_.dead_letter(channel_.link().client, reader_, failed.payload); });
  }

  awaitable<result<key_status>> check_key(const delivery& held) override {
    return channel_.ask<key_status>(operations::check_key, held.payload.id, 0s, [this, held](const auto& answer) {
      answer.send(reader_.letters.status_of(held.payload));
    });
  }

  awaitable<result<done>> unblock_key(const delivery& handled) override {
    return perform(operations::unblock_key, handled.payload.id, [this, handled] {
      topic_.host().changed();
      reader_.letters.remove(handled.payload.id);
    });
  }

  awaitable<void> close() override {
    const auto leave = [this, who = identity_of(channel_)] { group_.leave(who); };
    co_await perform(operations::upkeep, message_id::none, leave);
  }

 private:
  awaitable<result<deliveries>> poll(std::size_t most) {
    return channel_.ask<deliveries>(
        operations::receive, message_id::none, 0s,
        [this, who = identity_of(channel_), most](const auto& answer) { group_.receive(who, most, answer); });
  }

  awaitable<result<deliveries>> timed_poll(std::size_t most) {
    sim::node& host = channel_.link().client;
    if (last_poll_ || evicted_) {
      host.changed();
    }
    last_poll_.reset();
    evicted_ = false;
    result<deliveries> received = co_await poll(most);
    if (received && !received->empty()) {
      last_poll_ = host.now();
      host.changed();
    }
    co_return received;
  }

  /// Whether `max_poll` has just been exceeded. The heartbeat thread then leaves the group, while the handler runs on.
  bool has_just_overrun_max_poll() {
    sim::node& host = channel_.link().client;
    if (!last_poll_) {
      return false;
    }
    if (const instant limit = *last_poll_ + reader_.config.max_poll; host.now() < limit) {
      host.changes_at(limit);
      return false;
    }
    last_poll_.reset();
    evicted_ = true;
    host.changed();
    host.record({.kind = &events::evicted, .value = reader_.config.max_poll.count()});
    return true;
  }

  template <class Action>
  awaitable<result<done>> perform(const sim::operation& what, message_id about, Action action) {
    return channel_.ask<done>(what, about, 0s, [action](const auto& answer) {
      action();
      answer.send(done{});
    });
  }

  void hang_up() {
    if (has_connection_) {
      channel_.hang_up([this, who = identity_of(channel_)] { group_.on_hang_up(who); });
    }
  }

  awaitable<void> beat(duration interval) {
    const auto heartbeat = [this, who = identity_of(channel_)](const sim::reply<done>& answer) {
      group_.heartbeat(who);
      answer.send(done{});
    };
    for (sim::cycle beats;;) {
      co_await channel_.link().client.idle(beats, interval);
      if (has_just_overrun_max_poll()) {
        co_await close();
      }
      if (evicted_) {
        continue;
      }
      const result<done> answered = co_await channel_.ask<done>(operations::upkeep, message_id::none, 0s, heartbeat);
      if (answered && trust_.held()) {
        renew_trust();
      }
    }
  }

  void renew_trust() {
    if (trust_length_ > 0s) {
      trust_.renew(trust_length_);
    }
  }

  sim::channel channel_;
  topic& topic_;
  topic::reader& reader_;
  group& group_;
  bool has_connection_;
  duration trust_length_;
  /// Runs out when no heartbeat has been answered for too long. Any delivery may then belong to another consumer, so
  /// until its next start the subscription confirms each delivery with the broker.
  sim::lease trust_;
  /// When the last poll returned. It is set only while that poll's messages are being handled.
  std::optional<instant> last_poll_;
  bool evicted_ = false;
};

}  // namespace

std::unique_ptr<subscription> subscribe(sim::node& from, topic& to, topic::reader& as) {
  return std::make_unique<subscription_link>(from, to, as, *as.consumers);
}

std::unique_ptr<subscription> subscribe_to_dead_letters(sim::node& from, topic& to, topic::reader& as) {
  return std::make_unique<subscription_link>(from, to, as, *as.listeners);
}

}  // namespace outboxlab::model
