#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace outboxlab::model {

/// Java's String.hashCode, for ASCII text.
constexpr std::int32_t java_hash(std::string_view text) {
  std::uint32_t hash = 0;
  for (const char letter : text) {
    hash = 31 * hash + static_cast<unsigned char>(letter);
  }
  return static_cast<std::int32_t>(hash);
}

/// Chooses a queue as RocketMQ's SelectMessageQueueByHash does: the remainder first, and then its absolute value.
inline std::uint32_t select_queue(std::string_view argument, std::size_t queues) {
  return static_cast<std::uint32_t>(std::abs(java_hash(argument) % static_cast<std::int32_t>(queues)));
}

}  // namespace outboxlab::model
