#pragma once

#include <optional>
#include <vector>

#include "model/broker/message.hpp"

namespace outboxlab::model {

/// What an idempotent producer stamps on a publish: its number, and the lowest that the producer has not given up on.
struct sequence {
  std::uint64_t number = 0;
  std::uint64_t oldest = 0;
};

/// Only a producer with a transactional id can be fenced.
enum class confirmation : std::uint8_t { stored, out_of_sequence, fenced };

class producer {
 public:
  virtual ~producer() = default;
  virtual awaitable<result<confirmation>> publish(const message& payload, std::optional<sequence> stamp) = 0;

  /// As a producer that is not idempotent.
  awaitable<result<confirmation>> publish(const message& payload) { return publish(payload, std::nullopt); }

  /// Takes a transactional id, which fences its last holder and aborts that one's open transaction. From then on,
  /// publishes gather in a transaction.
  virtual awaitable<result<done>> take_transactional_id(std::uint32_t /*id*/) { co_return failure::refused; }
  virtual awaitable<result<confirmation>> commit_transaction(message_id /*about*/) { co_return failure::refused; }
};

struct delivery {
  message payload;
  /// Deliveries of one lane are meant to be handled in order: a partition, or a key where there are none.
  std::uint32_t lane = 0;
  /// Failed attempts before it was requeued.
  std::uint32_t attempts = 0;
  /// For the subscription's own use.
  std::uint32_t generation = 0;
  std::uint64_t receipt = 0;
};

using deliveries = std::vector<delivery>;

enum class ownership_status : std::uint8_t { kept, lost };

/// Where dead letters block their keys: a message is free of them, is itself the first of them, or is behind one.
enum class key_status : std::uint8_t { free, first_letter, blocked };

/// One consumer's membership of its group.
class subscription {
 public:
  virtual ~subscription() = default;

  /// Waits for messages, and gives at most `most`; now and then, none.
  virtual awaitable<result<deliveries>> receive(std::size_t most) = 0;
  /// Whether heartbeats are recent enough to assume that the consumer still owns its deliveries; if not, it must ask.
  [[nodiscard]] virtual bool trusts(const delivery& /*held*/) const { return true; }
  virtual awaitable<result<ownership_status>> confirm(const delivery& /*held*/) { co_return ownership_status::kept; }
  /// Succeeds, to no effect, if the work has since been given to another consumer.
  virtual awaitable<result<done>> acknowledge(const delivery& handled) = 0;
  /// Puts a copy at the tail, once `after` has passed.
  virtual awaitable<result<done>> requeue(const delivery& failed, duration after) = 0;
  virtual awaitable<result<done>> dead_letter(const delivery& failed) = 0;

  virtual awaitable<result<key_status>> check_key(const delivery& /*held*/) { co_return key_status::free; }
  /// For a first letter that has now been handled.
  virtual awaitable<result<done>> unblock_key(const delivery& /*handled*/) { co_return done{}; }

  /// Leaves the group, as a process does that ends in good order.
  virtual awaitable<void> close() { co_return; }
};

}  // namespace outboxlab::model
