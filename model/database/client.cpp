#include "model/database/client.hpp"

namespace outboxlab::model::database {
namespace {

awaitable<result<done>> nothing_to_do() { co_return done{}; }

}  // namespace

client::client(sim::node& from, engine& to, const cost_config& costs, const ending_operations& endings)
    : engine_(to),
      costs_(costs),
      endings_(endings),
      channel_({from, to.host(), costs.network, costs.timeout, [this] { abandon(); }}) {
  from.on_crash([this] { abandon(); });
}

void client::join_handlers_pool() {
  if (pool* shared = engine_.handlers_pool()) {
    pooled_.emplace(*shared, channel_.link().client);
  }
}

void client::begin() {
  in_transaction_ = true;
  if (pooled_) {
    pooled_->request();
  }
}

awaitable<result<done>> client::commit(message_id about) {
  in_transaction_ = false;
  const duration work = costs_.statement + (engine_.flush() > 0s ? 0s : costs_.commit);
  auto serve = [this, in = current_session()](const sim::reply<done>& answer) {
    answer.send(engine_.commit(*in) ? result<done>(done{}) : failure::error);
    release_connection_of(in);
  };
  return channel_.ask<done>(endings_.commit, about, engine_.workers().book(work, costs_.network), std::move(serve));
}

awaitable<result<done>> client::rollback(message_id about) {
  if (!std::exchange(in_transaction_, false)) {
    return nothing_to_do();
  }
  auto serve = [this, in = current_session()](const sim::reply<done>& answer) {
    engine_.rollback(*in);
    release_connection_of(in);
    answer.send(done{});
  };
  const duration work = engine_.workers().book(costs_.statement, costs_.network);
  return channel_.ask<done>(endings_.rollback, about, work, std::move(serve));
}

duration client::finish(const statement& ran, bool alone) {
  duration work = costs_.row * static_cast<duration::rep>(ran.rows);
  if (alone && (ran.renews || ran.in.id() != transaction_id::none)) {
    work += engine_.flush() > 0s ? 0s : costs_.commit;
    engine_.commit(ran.in);
  }
  return work > 0s ? engine_.workers().book(work, 0s) : work;
}

const session_ptr& client::current_session() {
  if (!session_) {
    session_.reset(new session(channel_.link().client.id()));
  }
  return session_;
}

void client::release_connection_of(const session_ptr& ended) {
  // A session that has been abandoned has given its connection back already.
  if (pooled_ && ended == session_) {
    pooled_->release();
  }
}

void client::abandon() {
  in_transaction_ = false;
  release_connection_of(session_);
  if (session_) {
    channel_.hang_up([this, gone = std::exchange(session_, nullptr)] { engine_.close(*gone); });
  }
}

}  // namespace outboxlab::model::database
