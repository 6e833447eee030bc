#pragma once

#include <memory>

#include "model/families/outbox/actors/consumer/outside_caller.hpp"
#include "model/families/outbox/ports/inbox.hpp"

namespace outboxlab::model::outbox {

/// What a handler does for a message, apart from dedupe. Its functions return false if the handler has failed.
class business_logic {
 public:
  virtual ~business_logic() = default;

  /// Writes the message's effect, in the open transaction.
  virtual awaitable<bool> write(const message& received) = 0;
  /// Called only after a commit that the database has acknowledged.
  virtual awaitable<bool> after_commit(const message& received) = 0;
  /// Called only when `write` has failed, so no COMMIT was sent.
  virtual void after_rollback() {}
};

/// The business logic of a single hop: one write, and one outside call if there is an API.
std::unique_ptr<business_logic> make_plain_logic(consumer_connection& database, const outside_caller& outside);

/// The ports of one consumer thread.
struct handler_ports {
  sim::host& host;
  consumer_connection& database;
  std::unique_ptr<business_logic> logic;
};

/// Runs the business logic in a transaction.
class effect {
 public:
  effect(handler_ports ports, const design& config) : ports_(std::move(ports)), work_(config.costs.handler) {}

  [[nodiscard]] sim::host& host() const { return ports_.host; }
  [[nodiscard]] consumer_connection& database() const { return ports_.database; }

  /// Applies the message in the open transaction, or else in a new one, and commits. Returns false on failure.
  awaitable<bool> commit(const message& received);

 private:
  handler_ports ports_;
  duration work_;
};

}  // namespace outboxlab::model::outbox
