#include "model/families/outbox/actors/consumer/outside_caller.hpp"

namespace outboxlab::model::outbox {

awaitable<bool> outside_caller::act(message cause) {
  if (config_.guard == guard_kind::status_query) {
    const auto earlier = co_await outside_->list_charges(cause.business);
    if (!earlier || !earlier->empty()) {
      co_return earlier.has_value();
    }
  }
  const std::optional<idempotency_key> key = key_for(cause, sagas::outside_step::act);
  const result<done> charged = co_await outside_->make_charge(cause, key);
  co_return charged.has_value();
}

awaitable<bool> outside_caller::undo(message cause) {
  if (config_.guard == guard_kind::none || config_.guard == guard_kind::idempotency_key) {
    const std::optional<idempotency_key> key = key_for(cause, sagas::outside_step::undo);
    const result<done> compensated = co_await outside_->compensate(cause, key);
    co_return compensated.has_value();
  }
  // With the other guards, the handler can look up the existing charge, and refund exactly that charge.
  const auto standing = co_await outside_->list_charges(cause.business);
  if (!standing || standing->empty()) {
    co_return standing.has_value();
  }
  const result<done> refunded = co_await outside_->refund(standing->front());
  co_return refunded.has_value();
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
