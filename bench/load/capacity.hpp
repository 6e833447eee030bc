#pragma once

#include "model/families/outbox/family.hpp"

namespace outboxlab::bench {

/// A search needs only a few keys. With this many, a stage's speed no longer depends on their number.
inline constexpr std::size_t keys_of_a_real_load = 1000;

struct stage_capacity {
  /// The stage's name, such as "relay". In a system it begins with the service: "orders relay".
  std::string stage;
  /// The rate that the stage can sustain. In a system, the unit is requests a second, not messages.
  double messages_per_s;

  /// The stage's name without its service, such as "relay".
  [[nodiscard]] std::string_view role() const { return std::string_view(stage).substr(stage.rfind(' ') + 1); }
};

struct capacities {
  /// The service, the relays (if they have work) and the consumers, each at full speed with the others stopped.
  std::vector<stage_capacity> stages;
  /// The longest time that a relay took from fetching a full batch to marking the batch as sent.
  sim::duration longest_batch{};

  [[nodiscard]] stage_capacity bottleneck() const {
    return std::ranges::min(stages, {}, &stage_capacity::messages_per_s);
  }
  /// The capacity of a role. In a system, this is the lowest among the services.
  [[nodiscard]] std::optional<double> rate_of(std::string_view role) const;
};

/// Measures each stage's capacity with no faults. A stage that cannot finish its work has capacity 0.
capacities measure_capacities(const model::outbox::topology& whole);

}  // namespace outboxlab::bench
