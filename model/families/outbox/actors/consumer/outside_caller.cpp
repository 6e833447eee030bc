#include "model/families/outbox/actors/consumer/outside_caller.hpp"

namespace outboxlab::model::outbox {

using sagas::answer;

awaitable<answer> outside_caller::call(sagas::outside_step step, message cause) {
  if (step == sagas::outside_step::ask) {
    return ask(cause);
  }
  return step == sagas::outside_step::undo ? undo(cause) : act(cause);
}

awaitable<answer> outside_caller::ask(message cause) {
  const auto standing = co_await outside_->list_charges(cause.business);
  if (!standing) {
    co_return answer::unknown;
  }
  co_return standing->empty() ? answer::refused : answer::done;
}

awaitable<answer> outside_caller::act(message cause) {
  if (config_.guard == guard_kind::status_query) {
    const answer earlier = co_await ask(cause);
    if (earlier != answer::refused) {
      co_return earlier;
    }
  }
  const std::optional<idempotency_key> key = key_for(cause, sagas::outside_step::act);
  const result<charge_result> charged = co_await outside_->make_charge(cause, key);
  if (!charged) {
    co_return answer::unknown;
  }
  co_return *charged == charge_result::refused ? answer::refused : answer::done;
}

awaitable<answer> outside_caller::undo(message cause) {
  if (config_.guard == guard_kind::none || config_.guard == guard_kind::idempotency_key) {
    const std::optional<idempotency_key> key = key_for(cause, sagas::outside_step::undo);
    const result<done> compensated = co_await outside_->compensate(cause, key);
    co_return compensated ? answer::done : answer::unknown;
  }
  // With the other guards, the handler can look up the existing charge, and refund exactly that charge.
  const auto standing = co_await outside_->list_charges(cause.business);
  if (!standing || standing->empty()) {
    co_return standing ? answer::done : answer::unknown;
  }
  const result<done> refunded = co_await outside_->refund(standing->front());
  co_return refunded ? answer::done : answer::unknown;
}

std::optional<idempotency_key> outside_caller::key_for(const message& cause, sagas::outside_step step) {
  if (config_.guard != guard_kind::idempotency_key) {
    return std::nullopt;
  }
  const std::uint64_t own = config_.key == key_source::attempt
                                ? std::uint64_t{identity_} << 32 | ++calls_
                                : number(config_.key == key_source::business ? cause.business : cause.id);
  return to_id<idempotency_key>(2 * own + (step == sagas::outside_step::undo ? 1 : 0));
}

}  // namespace outboxlab::model::outbox
