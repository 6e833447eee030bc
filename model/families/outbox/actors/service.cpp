#include "model/families/outbox/actors/service.hpp"

#include "model/families/outbox/points.hpp"

namespace outboxlab::model::outbox {

awaitable<void> service::run() {
  for (;;) {
    const order work = co_await orders_.next();
    const bool written = co_await announcer_->write(work);
    if (written) {
      co_await host_.pass(points::service_before_commit, work.id);
    }
    if (!written || work.kind == order_kind::rollback) {
      co_await database_.rollback(work.id);
      announcer_->after_rollback();
      continue;
    }
    const result<done> committed = co_await database_.commit(work.id);
    if (committed) {
      co_await host_.pass(points::service_after_commit, work.id);
      co_await announcer_->after_commit();
    }
  }
}

}  // namespace outboxlab::model::outbox
