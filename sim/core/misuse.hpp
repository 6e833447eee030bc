#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "sim/core/ids.hpp"

namespace outboxlab::sim {

/// Thrown when actor code does something that cannot be simulated.
struct misuse : std::logic_error {
  explicit misuse(const std::string& what, std::optional<node_id> by = {}) : logic_error(what), culprit(by) {}
  std::optional<node_id> culprit;
};

inline constexpr std::string_view unrepeatable =
    "two runs of one plan differ; an actor must not keep state between runs, nor read the real time, random devices or "
    "addresses";

}  // namespace outboxlab::sim
