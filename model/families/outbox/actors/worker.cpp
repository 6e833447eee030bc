#include "model/families/outbox/actors/worker.hpp"

#include "model/families/outbox/events.hpp"
#include "model/families/outbox/points.hpp"

namespace outboxlab::model::outbox {

awaitable<void> worker::process(delivery received) {
  if (config_.ack == ack_timing::on_receipt) {
    co_await acknowledge(received);
  }
  co_await host_.pass(points::consumer_after_receive, received.payload.id);

  for (sim::cycle retries;;) {
    if (!source_.trusts(received)) {
      const auto confirm = [&] { return source_.confirm(received); };
      const ownership_status standing = co_await insist(host_, confirm);
      if (standing == ownership_status::lost) {
        host_.record({&events::let_go, received.payload.id});
        co_return;
      }
    }
    const bool handled = co_await handler_->handle(received.payload);
    if (handled) {
      break;
    }
    note_failure(received.payload.id, ++received.attempts);
    if (config_.retry.exhausted(received.attempts)) {
      co_await give_up(received);
      break;
    }
    if (config_.retry_at == retry_place::requeue) {
      const auto requeue = [&] { return source_.requeue(received, config_.retry.wait_after(received.attempts)); };
      co_await insist(host_, requeue);
      break;
    }
    co_await config_.retry.back_off(host_, retries, received.attempts);
  }

  if (config_.ack != ack_timing::on_receipt) {
    co_await acknowledge(received);
  }
}

// With no limit on attempts the simulator skips repeated ones, so the event carries a count only if there is a limit.
void worker::note_failure(message_id about, std::uint32_t attempts) {
  const bool counted = config_.retry.max_attempts > 0;
  host_.record({counted ? &events::attempt_failed : &events::handler_failed, about, {}, counted ? attempts : 0});
}

awaitable<done> worker::acknowledge(const delivery& received) {
  return insist(host_, [this, &received] { return source_.acknowledge(received); });
}

awaitable<void> worker::give_up(const delivery& failed) {
  if (config_.exhausted == exhaustion_policy::drop) {
    host_.record({&events::dropped, failed.payload.id});
    co_return;
  }
  const auto dead_letter = [&] { return source_.dead_letter(failed); };
  co_await insist(host_, dead_letter);
}

}  // namespace outboxlab::model::outbox
