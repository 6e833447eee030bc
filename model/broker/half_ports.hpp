#pragma once

#include "model/broker/message.hpp"

/// RocketMQ's transactional messages.
namespace outboxlab::model {

/// A message that the broker hides from consumers until the broker learns how the message's transaction ended.
struct half_message {
  message payload;
  /// The id of the request whose transaction decides whether the message is delivered.
  message_id transaction{};
  /// `serial` and `checks` identify the broker's copy. Each check-back stores a new copy; an answer resolves one copy.
  std::uint64_t serial = 0;
  std::uint32_t checks = 0;
};

enum class half_verdict : std::uint8_t { commit, rollback };

/// How a producer answers a check-back. `lookup` only looks for the commit. `fence` also prevents a later commit.
enum class check_style : std::uint8_t { lookup, fence };

class half_producer {
 public:
  virtual ~half_producer() = default;

  /// Stores a half message at the broker. Returns it with `serial` and `checks` filled in.
  virtual awaitable<result<half_message>> send(const half_message& half) = 0;

  /// Sends the verdict on a half message, with no reply and no retry.
  virtual void end(const half_message& half, half_verdict verdict) = 0;
};

}  // namespace outboxlab::model
