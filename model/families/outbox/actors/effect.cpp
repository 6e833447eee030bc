#include "model/families/outbox/actors/effect.hpp"

#include "model/families/outbox/points.hpp"

namespace outboxlab::model::outbox {

awaitable<bool> effect::commit(const message& received) {
  co_await ports_.host.sleep(work_);
  bool well = received.defect != flaw::poison;
  if (well && calls_outside(call_timing::in_transaction)) {
    well = co_await call_outside(received);
  }
  if (!well) {
    co_await ports_.database.rollback(received.id);
    co_return false;
  }

  result<done> written = co_await ports_.database.apply(received);
  if (written) {
    co_await ports_.host.pass(points::consumer_before_commit, received.id);
    written = co_await ports_.database.commit(received.id);
  }
  if (!written) {
    co_return false;
  }

  // The effect stands, but the broker does not know yet: a crash here delivers the message again.
  co_await ports_.host.pass(points::consumer_after_commit, received.id);
  if (calls_outside(call_timing::after_commit)) {
    well = co_await call_outside(received);
  }
  co_return well;
}

awaitable<bool> effect::call_outside(const message& received) {
  if (external_.guard == guard_kind::status_query) {
    const auto earlier = co_await ports_.outside->list_charges(received.business);
    if (!earlier || !earlier->empty()) {
      co_return earlier.has_value();
    }
  }
  const std::optional<idempotency_key> key = key_for(received);
  const result<done> charged = co_await ports_.outside->make_charge(received, key);
  co_return charged.has_value();
}

std::optional<idempotency_key> effect::key_for(const message& received) {
  if (external_.guard != guard_kind::idempotency_key) {
    return std::nullopt;
  }
  if (external_.key == key_source::attempt) {
    return to_id<idempotency_key>(std::uint64_t{ports_.identity} << 32 | ++calls_);
  }
  return to_id<idempotency_key>(number(external_.key == key_source::business ? received.business : received.id));
}

}  // namespace outboxlab::model::outbox
