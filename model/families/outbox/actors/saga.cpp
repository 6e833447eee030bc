#include "model/families/outbox/actors/saga.hpp"

#include "model/sagas/ids.hpp"

namespace outboxlab::model::outbox {
namespace {

/// One rule's transaction: the state, the outside call, and the messages.
class rule_transaction {
 public:
  explicit rule_transaction(saga_ports ports) : ports_(std::move(ports)) {}

  awaitable<bool> write(trigger by) {
    emits_ = false;
    cause_ = {.id = by.cause.id, .business = sagas::action_id(by.cause.business, ports_.service)};
    result<saga_step> step = co_await ports_.states.take_step(by);
    if (step && step->awaits_answer) {
      const sagas::outside_step asked = step->outside;
      const sagas::answer given = co_await ports_.outside.call(asked, cause_);
      by.answered = {asked, given};
      step = co_await ports_.states.take_step(by);
    }
    if (!step || !step->goes_on) {
      co_return false;
    }
    outside_ = step->outside;
    const bool called = co_await call_outside(call_timing::in_transaction);
    if (!called || step->emitted.listed.empty()) {
      co_return called;
    }
    emits_ = true;
    co_return co_await ports_.messages->write(step->emitted);
  }

  awaitable<bool> after_commit() {
    if (emits_) {
      co_await ports_.messages->after_commit();
    }
    co_return co_await call_outside(call_timing::after_commit);
  }

  void after_rollback() {
    if (std::exchange(emits_, false)) {
      ports_.messages->after_rollback();
    }
  }

  [[nodiscard]] service_connection& database() const { return ports_.states.outbox(); }

 private:
  awaitable<bool> call_outside(call_timing now) {
    if (outside_ == sagas::outside_step::none || !ports_.outside.calls(now)) {
      co_return true;
    }
    const sagas::answer given = co_await ports_.outside.call(outside_, cause_);
    co_return given == sagas::answer::done;
  }

  saga_ports ports_;
  message cause_;
  sagas::outside_step outside_ = sagas::outside_step::none;
  bool emits_ = false;
};

class saga_start final : public write_path {
 public:
  explicit saga_start(saga_ports ports) : transaction_(std::move(ports)) {}

  awaitable<bool> write(const business_request& work) override {
    transaction_.database().begin();
    return transaction_.write({trigger_kind::start, {work.id, work.key, work.business}, work});
  }

  awaitable<void> after_commit() override { co_await transaction_.after_commit(); }
  void after_rollback() override { transaction_.after_rollback(); }

 private:
  rule_transaction transaction_;
};

class saga_logic final : public business_logic {
 public:
  saga_logic(saga_ports ports, trigger_kind kind) : transaction_(std::move(ports)), kind_(kind) {}

  awaitable<bool> write(const message& received) override { return transaction_.write({kind_, received}); }
  awaitable<bool> after_commit(const message& /*received*/) override { return transaction_.after_commit(); }
  void after_rollback() override { transaction_.after_rollback(); }

 private:
  rule_transaction transaction_;
  trigger_kind kind_;
};

}  // namespace

std::unique_ptr<write_path> make_saga_start(saga_ports ports) { return std::make_unique<saga_start>(std::move(ports)); }

std::unique_ptr<business_logic> make_saga_logic(saga_ports ports, trigger_kind kind) {
  return std::make_unique<saga_logic>(std::move(ports), kind);
}

awaitable<void> timeout_poller::run() {
  for (sim::cycle polling; !drain_.requested();) {
    drain_.take();
    const result<message> due = co_await states_.find_timeout();
    bool handled = false;
    if (due && due->id != message_id::none) {
      handled = co_await handler_.commit(*due);
    }
    drain_.finish();
    if (!handled) {
      co_await handler_.host().idle(polling, poll_);
    }
  }
}

duration timeout_poll_of(const sagas::service& owner) {
  duration poll = longest_timeout_poll;
  for (const sagas::rule& each : owner.rules) {
    poll = each.after > 0s ? std::min(poll, each.after) : poll;
  }
  return poll;
}

}  // namespace outboxlab::model::outbox
