#pragma once

#include "model/families/outbox/actors/consumer/effect.hpp"
#include "model/families/outbox/actors/drain.hpp"
#include "model/families/outbox/actors/service/write_path.hpp"
#include "model/families/outbox/ports/saga.hpp"

namespace outboxlab::model::outbox {

/// All that one thread of a service needs to fire its rules.
struct saga_ports {
  saga_connection& states;
  /// Writes the rule's messages, on the same connection as `states`.
  std::unique_ptr<write_path> messages;
  outside_caller outside;
  std::size_t service;
};

/// Makes the write path for a new request. It fires the service's start rule.
std::unique_ptr<write_path> make_saga_start(saga_ports ports);

/// Makes the handler logic that fires the rules for messages, or for timeouts.
std::unique_ptr<business_logic> make_saga_logic(saga_ports ports, trigger_kind kind);

/// Polls the database for requests that have stayed in one state for too long. A crash therefore loses no timeout.
class timeout_poller {
 public:
  timeout_poller(effect handler, saga_connection& states, duration poll, drain& work)
      : handler_(std::move(handler)), states_(states), poll_(poll), drain_(work) {}

  awaitable<void> run();

 private:
  effect handler_;
  saga_connection& states_;
  duration poll_;
  drain& drain_;
};

inline constexpr duration longest_timeout_poll = 1s;

/// How often a service polls for timeouts: `longest_timeout_poll`, or its shortest timeout if that is less.
duration timeout_poll_of(const sagas::service& owner);

}  // namespace outboxlab::model::outbox
