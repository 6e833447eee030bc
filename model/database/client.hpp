#pragma once

#include "model/database/statement.hpp"
#include "model/settings/common.hpp"
#include "sim/kernel/scheduler.hpp"
#include "sim/net/channel.hpp"

namespace outboxlab::model::database {

/// The commit and rollback operations of one role, such as "relay.commit" and "relay.rollback".
struct ending_operations {
  ending_operations(const std::string& role, std::string_view families)
      : commit(role + ".commit", "commit of {message}", sim::operation::transport::stream, families),
        rollback(role + ".rollback", "rollback of {message}", sim::operation::transport::stream, families) {}

  sim::operation commit;
  sim::operation rollback;
};

/// A connection from a simulated node to a simulated database.
class client {
 public:
  client(sim::node& from, engine& to, const cost_config& costs, const ending_operations& endings);

  /// Makes this client's transactions take their connection from the handlers' pool, if the database has one.
  void join_handlers_pool();

  void begin();
  awaitable<result<done>> commit(message_id about);
  awaitable<result<done>> rollback(message_id about);

  /// Runs `body(statement&)` at the database. `body` returns `std::optional<Value>`.
  template <class Value, class Body>
  awaitable<result<Value>> execute(const sim::operation& what, message_id about, Body body) {
    if (pooled_ && pooled_->is_held_up()) {
      return once_connected<Value>([this, &what, about, body] { return send<Value>(what, about, body); });
    }
    return send<Value>(what, about, std::move(body));
  }

 private:
  template <class Value>
  awaitable<result<Value>> once_connected(std::function<awaitable<result<Value>>()> call) {
    co_await pooled_->wait();
    co_return co_await call();
  }

  template <class Value, class Body>
  awaitable<result<Value>> send(const sim::operation& what, message_id about, Body body) {
    auto serve = [this, in = current_session(), alone = !in_transaction_, about,
                  body = std::move(body)](const sim::reply<Value>& answer) {
      attempt(statement{.in = *in, .client = answer.client(), .about = about}, alone, body, answer);
    };
    return channel_.ask<Value>(what, about, engine_.workers().book(costs_.statement, costs_.network), std::move(serve));
  }

  // NOLINTBEGIN(misc-no-recursion): the retry runs later, when the lock is freed
  template <class Value, class Body>
  void attempt(statement running, bool alone, const Body& body, const sim::reply<Value>& answer) {
    if (!engine_.admits(running.in)) {
      answer.send(failure::error);
    } else if (std::optional<Value> value = body(running)) {
      const duration work = finish(running, alone);
      answer.send_about(running.about, std::move(*value), work);
    } else if (const duration held_up = std::exchange(running.held_up, {}); held_up > duration{}) {
      sim::node& server = engine_.host();
      server.scheduler().schedule(server.now() + held_up, &server,
                                  [this, running, alone, body, answer] { attempt(running, alone, body, answer); });
    } else {
      if (!running.view) {
        running.view = engine_.view_for_waiting(running.in);
      }
      engine_.wait(running.in, [this, running, alone, body, answer] { attempt(running, alone, body, answer); });
    }
  }
  // NOLINTEND(misc-no-recursion)

  /// Commits the statement if it ran outside a transaction (`alone`). Returns the time for its rows and the commit.
  duration finish(const statement& ran, bool alone);
  const session_ptr& current_session();
  void release_connection_of(const session_ptr& ended);
  void abandon();

  engine& engine_;
  const cost_config& costs_;
  const ending_operations& endings_;
  sim::channel channel_;
  session_ptr session_;
  bool in_transaction_ = false;
  std::optional<pool_user> pooled_;
};

/// The base of every simulated connection port. It implements begin, commit and rollback.
template <class Port>
class simulated : public Port {
 public:
  simulated(sim::node& from, engine& to, const cost_config& costs, const ending_operations& endings)
      : own_(std::in_place, from, to, costs, endings), client_(*own_) {}
  /// Makes a port on an existing client. All ports on one client share its transaction.
  explicit simulated(client& shared) : client_(shared) {}

  void begin() final { client_.begin(); }
  awaitable<result<done>> commit(message_id about) final { return client_.commit(about); }
  awaitable<result<done>> rollback(message_id about) final { return client_.rollback(about); }

 protected:
  void join_handlers_pool() { client_.join_handlers_pool(); }

  template <class Value, class Body>
  awaitable<result<Value>> execute(const sim::operation& what, message_id about, Body body) {
    return client_.template execute<Value>(what, about, std::move(body));
  }

 private:
  std::optional<client> own_;
  client& client_;
};

}  // namespace outboxlab::model::database
