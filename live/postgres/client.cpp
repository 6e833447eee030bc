#include "live/postgres/client.hpp"

#include "model/families/outbox/events.hpp"

namespace outboxlab::live::postgres {
namespace {

awaitable<result<done>> nothing_to_end() { co_return done{}; }

}  // namespace

client::client(life& from, node& to, const schema& tables, duration timeout, const database::ending_operations& endings)
    : channel_(from, to, timeout), tables_(tables), endings_(endings) {
  channel_.on_abandon([this] {
    in_transaction_ = false;
    return std::exchange(backend_, nullptr);
  });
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

const std::shared_ptr<client::backend>& client::current() {
  if (!backend_) {
    backend_ = std::make_shared<backend>(host(), tables_);
  }
  return backend_;
}

awaitable<std::optional<std::vector<rows>>> client::backend::run(queries statements, bool in_transaction) {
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

awaitable<result<done>> client::backend::end(bool keep) {
  if (std::exchange(begun_, false)) {
    const queries ending{{keep ? "COMMIT" : "ROLLBACK"}};
    co_await session_->ask(ending);
    record_end(keep);
  }
  co_return done{};
}

void client::backend::record_end(bool kept) {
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
