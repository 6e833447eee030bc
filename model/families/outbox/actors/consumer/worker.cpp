#include "model/families/outbox/actors/consumer/worker.hpp"

#include "model/families/outbox/events.hpp"
#include "model/families/outbox/points.hpp"

namespace outboxlab::model::outbox {

awaitable<void> worker::process(delivery received) {
  if (config_.ack == ack_timing::on_receipt) {
    co_await acknowledge(received);
  }
  co_await host_.pass(points::consumer_after_receive, received.payload.id);

  awaitable<fate> attempts = config_.blocks_keys() ? attempt_unless_blocked(received) : attempt(received);
  const fate met = co_await std::move(attempts);
  if (met != fate::lost && config_.ack != ack_timing::on_receipt) {
    co_await acknowledge(received);
  }
  drain_.finish();
}

awaitable<worker::fate> worker::attempt_unless_blocked(delivery& received) {
  const auto check = [&] { return source_.check_key(received); };
  const key_status status = co_await insist(host_, check);
  if (status == key_status::blocked) {
    host_.record({&events::key_blocked, received.payload.id, received.payload.key});
    co_await give_up(received);
    co_return fate::passed_on;
  }
  const fate met = co_await attempt(received);
  if (met == fate::handled && status == key_status::first_letter) {
    const auto unblock = [&] { return source_.unblock_key(received); };
    co_await insist(host_, unblock);
  }
  co_return met;
}

awaitable<worker::fate> worker::attempt(delivery& received) {
  for (sim::cycle retries;;) {
    if (!source_.trusts(received)) {
      const auto confirm = [&] { return source_.confirm(received); };
      const ownership_status standing = co_await insist(host_, confirm);
      if (standing == ownership_status::lost) {
        host_.record({&events::let_go, received.payload.id});
        co_return fate::lost;
      }
    }
    const bool handled = co_await handler_->handle(received.payload);
    if (handled) {
      co_return fate::handled;
    }
    note_failure(received.payload, ++received.attempts);
    if (config_.retry.exhausted(received.attempts)) {
      co_await give_up(received);
      co_return fate::passed_on;
    }
    if (config_.retry_at == retry_place::requeue) {
      const auto requeue = [&] { return source_.requeue(received, config_.retry.wait_after(received.attempts)); };
      co_await insist(host_, requeue);
      co_return fate::passed_on;
    }
    co_await config_.retry.back_off(host_, retries, received.attempts);
  }
}

// The event carries a count only if attempts are limited. Without a limit, the simulator skips repeated attempts.
void worker::note_failure(const message& about, std::uint32_t attempts) {
  const bool counted = config_.retry.max_attempts > 0;
  const sim::event_kind* kind = counted ? &events::call_attempt_failed : &events::call_failed;
  if (about.defect == flaw::poison) {
    kind = counted ? &events::poison_attempt_failed : &events::poison_failed;
  } else if (may_lack_rule_) {
    kind = counted ? &events::attempt_failed : &events::handler_failed;
  }
  host_.record({kind, about.id, {}, counted ? attempts : 0});
}

awaitable<done> worker::acknowledge(const delivery& received) {
  return insist(host_, [this, &received] { return source_.acknowledge(received); });
}

awaitable<void> worker::give_up(const delivery& failed) {
  const auto dead_letter = [&] { return source_.dead_letter(failed); };
  if (config_.exhausted == exhaustion_policy::drop) {
    host_.record({&events::dropped, failed.payload.id});
  } else if (config_.on_letter_failure == letter_failure_policy::retry) {
    co_await insist(host_, dead_letter);
  } else {
    const result<done> written = co_await dead_letter();
    if (!written) {
      host_.record({&events::letter_failed, failed.payload.id});
      host_.record({&events::dropped, failed.payload.id});
    }
  }
}

}  // namespace outboxlab::model::outbox
