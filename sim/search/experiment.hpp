#pragma once

#include <memory>

#include "sim/core/backend.hpp"

namespace outboxlab::sim {

/// A system, and the plans to try on it.
struct experiment {
  std::shared_ptr<const backend> runner;
  fault_bounds bounds;
  /// The scenario's own plan. Its faults are part of every plan. If it has requests, they are the only workload.
  plan script;

  [[nodiscard]] const outline& system() const { return runner->system(); }
  [[nodiscard]] outcome run(const plan& planned) const { return runner->run(planned, run_detail::verdicts); }
};

}  // namespace outboxlab::sim
