#pragma once

#include "model/families/outbox/ports/inbox.hpp"
#include "model/families/outbox/ports/outbox.hpp"
#include "model/sagas/system.hpp"

namespace outboxlab::model::outbox {

enum class trigger_kind : std::uint8_t { start, message, timeout };

/// Something that can fire a rule: a start, a message or a timeout.
struct trigger {
  trigger_kind kind;
  /// The triggering message. For a start or a timeout, it holds only the request's id and key.
  message cause;
  /// The request. Set only for a start.
  business_request request = {};
  /// The outside call that the rules have waited for, and its answer.
  std::optional<std::pair<sagas::outside_step, sagas::answer>> answered = {};
};

/// The work that remains after a transaction has read and changed a request's state.
struct saga_step {
  /// False if no rule fires and the transaction must fail.
  bool goes_on = true;
  sagas::outside_step outside = sagas::outside_step::none;
  /// If set, no rule has fired yet. Make the outside call, and take the step again with its answer.
  bool awaits_answer = false;
  /// The messages to send, in `listed`. They go through the service's write path.
  business_request emitted = {};
};

/// The outside actions that should be done, and those that should be undone, according to a service's database.
struct wanted_actions {
  std::vector<message_id> wanted;
  std::vector<message_id> revoked = {};
};

/// The port to the database of a service in a system. One transaction spans its inbox, its states and its outbox.
class saga_connection {
 public:
  virtual ~saga_connection() = default;

  virtual consumer_connection& inbox() = 0;
  virtual service_connection& outbox() = 0;

  /// Locks the request's state, chooses a rule, and writes the new state.
  virtual awaitable<result<saga_step>> take_step(const trigger& by) = 0;

  /// Finds a timeout that is due, and returns its `trigger::cause`. The message has no id if none is due.
  virtual awaitable<result<message>> find_timeout() = 0;

  virtual awaitable<result<wanted_actions>> list_actions() = 0;
};

}  // namespace outboxlab::model::outbox
