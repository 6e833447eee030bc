#pragma once

#include "sim/run/model.hpp"

namespace outboxlab::sim {

struct fault_bounds {
  std::vector<const fault_kind*> kinds;
  std::size_t most = 0;
  duration longest{};
};

/// A model, and the plans to try on it.
struct experiment {
  std::shared_ptr<const model> design;
  fault_bounds bounds;
  /// Its faults are part of every plan. If it has requests, they are the only workload.
  plan script;
};

}  // namespace outboxlab::sim
