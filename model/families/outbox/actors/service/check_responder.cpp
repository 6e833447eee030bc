#include "model/families/outbox/actors/service/check_responder.hpp"

#include "model/families/outbox/events.hpp"

namespace outboxlab::model::outbox {

awaitable<void> answer_checks(sim::host& host, request_source<half_message>& checks, service_connection& database,
                              half_producer& broker, check_style style) {
  for (;;) {
    const half_message asked = co_await checks.next();
    // A plain lookup cannot tell a transaction that is still open from a transaction that has rolled back.
    const result<half_verdict> verdict = co_await database.read_marker(asked.transaction, style);
    if (!verdict) {
      host.record({&events::answered_unknown, asked.payload.id});
      continue;
    }
    host.record(
        {*verdict == half_verdict::commit ? &events::answered_commit : &events::answered_rollback, asked.payload.id});
    broker.end(asked, *verdict);
  }
}

}  // namespace outboxlab::model::outbox
