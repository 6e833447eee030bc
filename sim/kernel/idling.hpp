#pragma once

#include <cstdint>

namespace outboxlab::sim {

/// What the scheduler makes of `host::idle`.
enum class idling : std::uint8_t {
  /// A loop sleeps through the turns that would only repeat, and the run ends when no other turns are left.
  skip,
  /// Every turn runs, but the repeats are still known as such, and the run ends in the same way.
  take_every_turn,
  /// As `host::sleep`: for servers that do not declare their changes.
  plain_sleep
};

}  // namespace outboxlab::sim
