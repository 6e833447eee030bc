#pragma once

#include "model/families/outbox/family.hpp"

namespace outboxlab::bench {

struct stage_capacity {
  /// "relay"; in a system, "orders relay".
  std::string stage;
  /// In a system, requests: those that would give the stage so much work.
  double messages_per_s;

  /// The stage without its service.
  [[nodiscard]] std::string_view role() const { return std::string_view(stage).substr(stage.rfind(' ') + 1); }
};

struct capacities {
  /// The service, the relays if they have work, and the consumers: each flat out, with the others stopped.
  std::vector<stage_capacity> stages;
  /// From a relay's fetch of a full batch to its mark.
  sim::duration longest_batch{};

  [[nodiscard]] stage_capacity bottleneck() const {
    return std::ranges::min(stages, {}, &stage_capacity::messages_per_s);
  }
  /// In a system, of the service in which that role is slowest.
  [[nodiscard]] std::optional<double> rate_of(std::string_view role) const;
};

/// With no faults. A stage that cannot finish its work has capacity 0.
capacities measure_capacities(const model::outbox::topology& whole);

}  // namespace outboxlab::bench
