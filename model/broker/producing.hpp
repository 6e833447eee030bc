#pragma once

#include <fmt/format.h>

#include "model/broker/config.hpp"
#include "model/broker/ports.hpp"
#include "model/broker/queue_selector.hpp"

namespace outboxlab::model {

/// Chooses the partition of each publish.
class partitioner {
 public:
  explicit partitioner(routing_kind routing) : routing_(routing) {}

  /// Chooses the partition for a key. With routing by key, `shift` moves every key on by that many partitions.
  std::uint32_t choose(key_id key, std::size_t partitions, std::size_t shift = 0) {
    if (routing_ == routing_kind::hash_selector) {
      return select_queue(fmt::format("order-{}", number(key) + 1), partitions);
    }
    return routing_ == routing_kind::key ? static_cast<std::uint32_t>((number(key) + shift) % partitions)
                                         : next_in_turn(partitions);
  }
  std::uint32_t next_in_turn(std::size_t partitions) { return static_cast<std::uint32_t>(turn_++ % partitions); }

 private:
  routing_kind routing_;
  std::size_t turn_ = 0;
};

enum class sequence_status : std::uint8_t { next, repeated, early };

/// Compares an idempotent producer's sequence number with `expected`, and advances `expected` if they match.
inline sequence_status admit(const sequence& stamp, std::uint64_t& expected) {
  expected = std::max(expected, stamp.oldest);
  if (stamp.number != expected) {
    return stamp.number < expected ? sequence_status::repeated : sequence_status::early;
  }
  ++expected;
  return sequence_status::next;
}

}  // namespace outboxlab::model
