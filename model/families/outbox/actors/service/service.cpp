#include "model/families/outbox/actors/service/service.hpp"

#include "model/families/outbox/points.hpp"

namespace outboxlab::model::outbox {

awaitable<void> service::run() {
  for (;;) {
    const business_request work = co_await requests_.next();
    drain_.take();
    const bool written = co_await write_path_->write(work);
    if (written) {
      co_await host_.pass(points::service_before_commit, work.id);
    }
    if (!written || work.kind == request_kind::rollback) {
      co_await database_.rollback(work.id);
      write_path_->after_rollback();
      drain_.finish();
      continue;
    }
    const result<done> committed = co_await database_.commit(work.id);
    if (committed) {
      co_await host_.pass(points::service_after_commit, work.id);
      co_await write_path_->after_commit();
    }
    drain_.finish();
  }
}

}  // namespace outboxlab::model::outbox
