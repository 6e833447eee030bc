#pragma once

#include "model/broker/message.hpp"

/// RocketMQ's transactional messages.
namespace outboxlab::model {

/// A message that the broker holds, unseen by consumers, until it hears how its transaction ended.
struct half_message {
  message payload;
  /// The id of the request whose transaction decides it.
  message_id transaction{};
  /// The broker's names for it: each check stores it anew, and an answer resolves only the copy that it names.
  std::uint64_t serial = 0;
  std::uint32_t checks = 0;
};

enum class half_verdict : std::uint8_t { commit, rollback };

/// How a producer answers a check-back: by looking for the commit, or by also fencing out a later one.
enum class check_style : std::uint8_t { lookup, fence };

class half_producer {
 public:
  virtual ~half_producer() = default;

  /// Returns the message with the broker's names for it.
  virtual awaitable<result<half_message>> send(const half_message& half) = 0;

  /// One way: no reply, and no retry.
  virtual void end(const half_message& half, half_verdict verdict) = 0;
};

}  // namespace outboxlab::model
