#pragma once

#include <functional>
#include <span>
#include <vector>

#include "sim/core/outcome.hpp"
#include "sim/core/plan.hpp"
#include "sim/kernel/hooks.hpp"

namespace outboxlab::sim {

class scheduler;

/// Injects a plan's faults, and records the sites that the run passes.
class injector final : public interceptor {
 public:
  /// Injects a fault of one of a family's own kinds.
  using deployment_fault_handler = std::function<void(const fault&, node_id victim, message_id)>;

  /// Makes the scheduler report each pass to this injector, if there are faults to inject or sites to record.
  injector(scheduler& target, std::span<const fault> faults, deployment_fault_handler on_deployment_fault = {});
  injector(const injector&) = delete;
  injector& operator=(const injector&) = delete;
  ~injector() override = default;

  /// Schedules the faults that are triggered by time, not by a point.
  void start();

  disturbance pass(const point& place, node& passer, node& server, message_id about, duration timeout) override;
  [[nodiscard]] bool plans(const fault_kind& kind) const override {
    return std::ranges::count(faults_, &kind, &fault::kind) > 0;
  }

  [[nodiscard]] const std::vector<site>& sites() const { return sites_; }
  [[nodiscard]] std::vector<site> take_sites() { return std::move(sites_); }

 private:
  void inject(std::size_t index, node& passer, message_id about, disturbance& injected);

  scheduler& scheduler_;
  std::span<const fault> faults_;
  /// For each fault, how many passes have matched it so far.
  std::vector<std::uint32_t> matches_;
  std::vector<site> sites_;
  deployment_fault_handler on_deployment_fault_;
};

}  // namespace outboxlab::sim
