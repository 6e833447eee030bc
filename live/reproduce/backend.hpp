#pragma once

#include "live/runtime/vocabulary.hpp"
#include "model/families/outbox/family.hpp"
#include "servers/process/addresses.hpp"

namespace outboxlab::live {

/// The back end that runs a design's actors on real servers, and keeps their calls in the simulated order.
class real_backend final : public sim::backend {
 public:
  /// The design and its plans must be ones that `require_runnable` accepts.
  real_backend(design config, addresses where, progress report);

  [[nodiscard]] const sim::outline& system() const override { return simulated_; }
  [[nodiscard]] sim::outcome run(const sim::plan& planned, sim::run_detail wanted) const override;
  [[nodiscard]] bool repeats() const override { return false; }

 private:
  design design_;
  design_model simulated_;
  addresses where_;
  progress report_;
};

}  // namespace outboxlab::live
