#pragma once

#include <optional>
#include <vector>

#include "model/broker/message.hpp"

namespace outboxlab::model::outbox {

enum class idempotency_key : std::uint64_t {};
enum class charge_id : std::uint32_t {};

struct charge {
  charge_id id;
  message_id business;
};

enum class charge_result : std::uint8_t { charged, refused };

/// An outside API that takes no part in database transactions. Its action is called a charge, as in a payment API.
class external_api {
 public:
  virtual ~external_api() = default;

  /// Makes a charge. If the API remembers the key, it answers as before and does nothing.
  virtual awaitable<result<charge_result>> make_charge(const message& cause, std::optional<idempotency_key> key) = 0;
  /// Lists the charges that are not refunded: of one business request, or of all for `message_id::none`.
  virtual awaitable<result<std::vector<charge>>> list_charges(message_id business) = 0;
  virtual awaitable<result<done>> refund(charge made) = 0;

  /// Undoes a request's charge. The call names the request, not the charge. Each repeated call compensates again,
  /// unless an idempotency key stops it. The call does nothing for a request that was never charged.
  virtual awaitable<result<done>> compensate(const message& cause, std::optional<idempotency_key> key) = 0;
};

}  // namespace outboxlab::model::outbox
