#include "model/families/outbox/actors/consumer/effect.hpp"

#include "model/families/outbox/points.hpp"

namespace outboxlab::model::outbox {
namespace {

class plain_logic final : public business_logic {
 public:
  plain_logic(consumer_connection& database, const outside_caller& outside) : database_(database), outside_(outside) {}

  awaitable<bool> write(const message& received) override {
    if (outside_.calls(call_timing::in_transaction)) {
      const sagas::answer given = co_await outside_.call(sagas::outside_step::act, received);
      if (given != sagas::answer::done) {
        co_return false;
      }
    }
    const result<done> written = co_await database_.apply(received);
    co_return written.has_value();
  }

  awaitable<bool> after_commit(const message& received) override {
    if (outside_.calls(call_timing::after_commit)) {
      const sagas::answer given = co_await outside_.call(sagas::outside_step::act, received);
      co_return given == sagas::answer::done;
    }
    co_return true;
  }

 private:
  consumer_connection& database_;
  outside_caller outside_;
};

}  // namespace

std::unique_ptr<business_logic> make_plain_logic(consumer_connection& database, const outside_caller& outside) {
  return std::make_unique<plain_logic>(database, outside);
}

awaitable<bool> effect::commit(const message& received) {
  ports_.database.begin();
  co_await ports_.host.sleep(work_);
  if (received.defect == flaw::poison) {
    co_await ports_.database.rollback(received.id);
    co_return false;
  }
  const bool written = co_await ports_.logic->write(received);
  if (!written) {
    co_await ports_.database.rollback(received.id);
    ports_.logic->after_rollback();
    co_return false;
  }

  co_await ports_.host.pass(points::consumer_before_commit, received.id);
  const result<done> committed = co_await ports_.database.commit(received.id);
  if (!committed) {
    co_return false;
  }

  // The effect is committed, but the broker does not know yet. After a crash here, the message is delivered again.
  co_await ports_.host.pass(points::consumer_after_commit, received.id);
  co_return co_await ports_.logic->after_commit(received);
}

}  // namespace outboxlab::model::outbox
