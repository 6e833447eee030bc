#pragma once

#include <optional>
#include <vector>

#include "model/broker/message.hpp"

namespace outboxlab::model {

/// The sequence numbers that an idempotent producer sends: this publish's own, and the oldest that it may still retry.
struct sequence {
  std::uint64_t number = 0;
  std::uint64_t oldest = 0;
};

/// The broker's answer to a publish. Only a producer with a transactional id can be `fenced`.
enum class confirmation : std::uint8_t { stored, out_of_sequence, fenced };

class producer {
 public:
  virtual ~producer() = default;
  virtual awaitable<result<confirmation>> publish(const message& payload, std::optional<sequence> stamp) = 0;

  /// Publishes without a sequence number, as a producer that is not idempotent does.
  awaitable<result<confirmation>> publish(const message& payload) { return publish(payload, std::nullopt); }

  /// Takes a transactional id. This fences the id's previous holder, and aborts that holder's open transaction. Later
  /// publishes are part of a transaction.
  virtual awaitable<result<done>> take_transactional_id(std::uint32_t /*id*/) { co_return failure::refused; }
  virtual awaitable<result<confirmation>> commit_transaction(message_id /*about*/) { co_return failure::refused; }
};

struct delivery {
  message payload;
  /// The partition, or the key if there are no partitions. Deliveries of one lane should be handled in order.
  std::uint32_t lane = 0;
  /// How many attempts failed before the message was requeued.
  std::uint32_t attempts = 0;
  /// `generation` and `receipt` identify the delivery to the broker. Only the subscription reads them.
  std::uint32_t generation = 0;
  std::uint64_t receipt = 0;
};

using deliveries = std::vector<delivery>;

enum class ownership_status : std::uint8_t { kept, lost };

/// Whether a message's key has no dead letters, has this message as its first dead letter, or is blocked by another.
enum class key_status : std::uint8_t { free, first_letter, blocked };

/// One consumer's membership of its group.
class subscription {
 public:
  virtual ~subscription() = default;

  /// Waits for messages, and returns at most `most`. It may sometimes return none.
  virtual awaitable<result<deliveries>> receive(std::size_t most) = 0;
  /// Whether heartbeats are recent enough to assume that the consumer still owns the delivery. If not, call `confirm`.
  [[nodiscard]] virtual bool trusts(const delivery& /*held*/) const { return true; }
  virtual awaitable<result<ownership_status>> confirm(const delivery& /*held*/) { co_return ownership_status::kept; }
  /// Acknowledges a delivery. If another consumer now owns the delivery, the call succeeds but has no effect.
  virtual awaitable<result<done>> acknowledge(const delivery& handled) = 0;
  /// Waits for `after` at the broker, then puts a copy of the message at the tail of its queue or partition.
  virtual awaitable<result<done>> requeue(const delivery& failed, duration after) = 0;
  virtual awaitable<result<done>> dead_letter(const delivery& failed) = 0;

  virtual awaitable<result<key_status>> check_key(const delivery& /*held*/) { co_return key_status::free; }
  /// Removes the first dead letter of a key after it has been handled, so that it stops blocking the key.
  virtual awaitable<result<done>> unblock_key(const delivery& /*handled*/) { co_return done{}; }

  /// Leaves the group, as a process does in a clean shutdown.
  virtual awaitable<void> close() { co_return; }
};

}  // namespace outboxlab::model
