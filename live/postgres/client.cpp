#include "live/postgres/client.hpp"

#include "model/families/outbox/events.hpp"

namespace outboxlab::live::postgres {
namespace {

awaitable<result<done>> nothing_to_end() { co_return done{}; }

}  // namespace

client::client(const link& via, const schema& tables, const database::ending_operations& endings)
    : channel_(via, [this] { return give_up_connection(); }), tables_(tables), endings_(endings) {}

std::shared_ptr<void> client::give_up_connection() {
  in_transaction_ = false;
  return std::exchange(process_, nullptr);
}

awaitable<result<done>> client::commit(message_id about) {
  in_transaction_ = false;
  return channel_.ask<done>(endings_.commit, about, [on = current()](call& /*made*/) { return on->end(true); });
}

awaitable<result<done>> client::rollback(message_id about) {
  if (!std::exchange(in_transaction_, false)) {
    return nothing_to_end();
  }
  return channel_.ask<done>(endings_.rollback, about, [on = current()](call& /*made*/) { return on->end(false); });
}

const std::shared_ptr<client::server_process>& client::current() {
  if (!process_) {
    process_ = std::make_shared<server_process>(host(), tables_);
  }
  return process_;
}

awaitable<std::optional<std::vector<rows>>> client::server_process::run(queries statements, bool in_transaction) {
  if (!session_) {
    session_ = tables_.connect();
  }
  const bool begins = in_transaction && !std::exchange(begun_, true);
  if (begins) {
    statements.insert(statements.begin(), {"BEGIN"});
  }
  std::optional<std::vector<rows>> results = co_await session_->ask(std::move(statements));
  if (results && begins) {
    results->erase(results->begin());
  }
  co_return results;
}

awaitable<result<done>> client::server_process::end(bool keep) {
  if (std::exchange(begun_, false)) {
    const queries ending{{keep ? "COMMIT" : "ROLLBACK"}};
    co_await session_->ask(ending);
    record_end(keep);
  }
  co_return done{};
}

void client::server_process::record_end(bool kept) {
  for (sim::event& each : std::exchange(at_commit, {})) {
    if (kept) {
      host_.record(each);
    } else if (each.is(events::committed)) {
      each.kind = &events::rolled_back;
      host_.record(each);
    }
  }
}

}  // namespace outboxlab::live::postgres
