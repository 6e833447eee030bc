#pragma once

#include <cstdint>
#include <optional>
#include <vector>

/// Sets how thorough the tests are. `./lab test --all` sets OUTBOXLAB_FRESH_SEED, which selects the full effort.
namespace outboxlab::tests {

bool full_effort();

template <class Amount>
Amount effort(Amount quick, Amount full) {
  return full_effort() ? full : quick;
}

/// The number of runs for a search. It is normally `quick`. At full effort it is nullopt, so `check` uses its default.
inline std::optional<std::uint64_t> runs_for_effort(std::uint64_t quick) {
  return full_effort() ? std::nullopt : std::optional(quick);
}

/// The seeds for a search: seed 1, or at full effort seeds 1 to 5 and the fresh seed.
std::vector<std::uint64_t> seeds();

/// The seeds for a property: seed 1, and at full effort the fresh seed too. Each case derives its own seed from them.
std::vector<std::uint64_t> property_seeds();

}  // namespace outboxlab::tests
