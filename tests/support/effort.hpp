#pragma once

#include <cstdint>
#include <optional>
#include <vector>

/// How hard the tests try. `./lab test --all` sets OUTBOXLAB_FRESH_SEED, which asks for the full effort.
namespace outboxlab::tests {

bool full_effort();

template <class Amount>
Amount effort(Amount quick, Amount full) {
  return full_effort() ? full : quick;
}

/// At full effort, none: the default of `check`.
inline std::optional<std::uint64_t> runs_for_effort(std::uint64_t quick) {
  return full_effort() ? std::nullopt : std::optional(quick);
}

/// For a search: seed 1, or at full effort seeds 1 to 5 and the fresh one.
std::vector<std::uint64_t> seeds();

/// For a property, whose many cases each have a seed of their own: seed 1, and at full effort the fresh one too.
std::vector<std::uint64_t> property_seeds();

}  // namespace outboxlab::tests
