#pragma once

#include <cstdint>

namespace outboxlab::sim {

/// How the scheduler treats `host::idle`.
enum class idling : std::uint8_t {
  /// A loop sleeps through its repeated turns. The run ends when only repeated turns are left.
  skip,
  /// Every turn runs, but repeated turns are still recognised, so the run ends as it does with `skip`.
  take_every_turn,
  /// `idle` is the same as `host::sleep`. This is for servers that do not report their changes.
  plain_sleep
};

}  // namespace outboxlab::sim
