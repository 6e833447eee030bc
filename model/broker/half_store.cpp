#include "model/broker/half_store.hpp"

#include "model/broker/events.hpp"
#include "model/broker/operations.hpp"

namespace outboxlab::model {

class half_store::link final : public half_producer {
 public:
  link(sim::node& from, half_store& to)
      : channel_({from, to.host_, to.config_.costs.network, to.config_.costs.timeout}), store_(to) {}

  awaitable<result<half_message>> send(const half_message& half) override {
    return channel_.ask<half_message>(operations::send_half, half.payload.id, work(),
                                      [this, half](const auto& answer) { answer.send(store_.store(half)); });
  }

  void end(const half_message& half, half_verdict verdict) override {
    channel_.tell(operations::send_verdict, half.payload.id, work(),
                  [this, half, verdict] { store_.end(half, verdict); });
  }

 private:
  duration work() { return store_.broker_.book_publish(store_.config_); }

  sim::channel channel_;
  half_store& store_;
};

half_store::half_store(broker& owner, const producer_config& config)
    : broker_(owner), host_(owner.host()), config_(config) {
  host_.on_crash([this] { lose_unflushed(); });
}

std::unique_ptr<half_producer> half_store::connect(sim::node& producer, request_queue<half_message>& checks) {
  producers_.push_back({sim::channel({host_, producer, config_.costs.network, config_.costs.timeout}), checks});
  return std::make_unique<link>(producer, *this);
}

result<half_message> half_store::store(half_message half) {
  if (half.payload.defect == flaw::unpublishable) {
    host_.record({&events::refused, half.payload.id});
    return failure::refused;
  }
  half.serial = ++last_serial_;
  unresolved_.emplace(half.serial, held_half{half, host_.now()});
  host_.changed();
  host_.record({&events::half_stored, half.payload.id});
  schedule_scan();
  return half;
}

// The broker never looks for an earlier verdict: a second commit makes a second copy, and a rollback blocks no commit.
void half_store::end(const half_message& half, half_verdict verdict) {
  host_.changed();
  const auto held = unresolved_.find(half.serial);
  if (held != unresolved_.end() && held->second.half.checks == half.checks) {
    if (const duration window = config_.broker.storage.window(); window > 0s) {
      while (!just_resolved_.empty() && just_resolved_.front().first + window <= host_.now()) {
        just_resolved_.pop_front();
      }
      just_resolved_.emplace_back(host_.now(), held->second);
    }
    unresolved_.erase(held);
  }
  if (verdict == half_verdict::commit) {
    broker_.topic_of(half.payload).commit_half(half.payload);
  } else {
    host_.record({&events::half_rolled_back, half.payload.id});
  }
}

// The whole broker has one scan, at a fixed interval. There is no timer for each message.
void half_store::schedule_scan() {
  if (!unresolved_.empty() && !std::exchange(scan_scheduled_, true)) {
    const duration beat = config_.half.check_every;
    const instant first_due =
        std::max(host_.now() + 1ns, unresolved_.begin()->second.stored_at + config_.half.check_after);
    host_.durably_at((first_due + beat - 1ns) / beat * beat, [this] { scan(); });
  }
}

void half_store::scan() {
  scan_scheduled_ = false;
  for (auto held = unresolved_.begin();
       held != unresolved_.end() && held->second.stored_at + config_.half.check_after <= host_.now();) {
    host_.changed();
    if (half_message& half = held->second.half; half.checks < config_.half.max_checks) {
      check(half);
      ++held;
    } else if (config_.half.exhausted == half_exhaustion::park) {
      host_.record({&events::half_parked, half.payload.id, {}, half.checks});
      parked_.push_back(half.payload.id);
      held = unresolved_.erase(held);
    } else {
      host_.record({&events::half_dropped, half.payload.id, {}, half.checks});
      held = unresolved_.erase(held);
    }
  }
  schedule_scan();
}

// The broker asks the connected producers in rotation. If no producer is connected, the check still counts.
void half_store::check(half_message& half) {
  ++half.checks;
  const auto asked = std::ranges::find_if(producers_, [](const producer_link& each) {
    const sim::node& producer = each.channel.link().server;
    return producer.up() && !producer.cut_off();
  });
  if (asked == producers_.end()) {
    host_.record({&events::checked_nobody, half.payload.id});
    return;
  }
  host_.record({&events::checked_back,
                half.payload.id,
                {},
                static_cast<std::int64_t>(number(asked->channel.link().server.id()))});
  asked->channel.tell(operations::check_back, half.payload.id, 0s, [this, &checks = asked->checks, half] {
    host_.changed();
    checks.offer(half);
  });
  producers_.splice(producers_.end(), producers_, asked);
}

void half_store::lose_unflushed() {
  const instant safe_before = host_.now() - config_.broker.storage.window();
  for (const auto& [resolved_at, held] : std::exchange(just_resolved_, {})) {
    if (resolved_at > safe_before) {
      unresolved_.emplace(held.half.serial, held);
    }
  }
  while (!unresolved_.empty() && unresolved_.rbegin()->second.stored_at > safe_before) {
    host_.record({&events::half_lost, unresolved_.rbegin()->second.half.payload.id});
    unresolved_.erase(std::prev(unresolved_.end()));
  }
  schedule_scan();
}

void half_store::record_pending() const {
  for (const auto& [serial, held] : unresolved_) {
    host_.record({&events::pending, held.half.payload.id});
  }
}

std::string half_store::evidence(message_id about) const {
  const bool waits =
      std::ranges::any_of(unresolved_, [about](const auto& each) { return each.second.half.payload.id == about; });
  if (std::ranges::count(parked_, about) > 0) {
    return "half message: parked";
  }
  return waits ? "half message: unresolved" : "half message: none waiting";
}

}  // namespace outboxlab::model
