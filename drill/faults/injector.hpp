#pragma once

#include "drill/faults/fault_types.hpp"
#include "drill/faults/points.hpp"

namespace outboxlab::drill {

/// Injects a plan's faults as calls reach their points, and checks that each fault has really taken effect. Use it only
/// on the proxies' thread.
class injector {
 public:
  /// The plan and the clock must outlive the injector.
  injector(const sim::plan& planned, const worker_clock& time)
      : faults_(planned.faults.begin(), planned.faults.end()), time_(time) {}

  /// Injects any fault that is due at a call, and returns what the proxy must do with the call.
  treatment on_arrival(const call& what, const wire_point& place, const std::shared_ptr<victim>& program);
  /// Checks whether a forwarded call proves that one of the program's faults has taken effect.
  void on_forward(const call& what, const std::string& program);

  /// The time at which all faults injected so far have ended.
  [[nodiscard]] moment calm_from() const { return calm_from_; }
  [[nodiscard]] std::size_t faults_fired() const { return faults_fired_; }
  /// For each fault of the plan: why it has not taken effect, or an empty text if it has.
  [[nodiscard]] std::vector<std::string> misses() const;

 private:
  struct planned_fault {
    explicit planned_fault(const sim::fault& planned) : fault(planned) {}

    const sim::fault& fault;
    /// How many calls have matched the fault's point and message so far.
    std::uint32_t matches = 0;
    /// The message at which the fault was injected; none until then.
    sim::message_id fired_at = sim::message_id::none;
    std::string miss = never_fired;
  };

  std::vector<planned_fault> faults_;
  const worker_clock& time_;
  moment calm_from_ = time_.now();
  std::size_t faults_fired_ = 0;
};

}  // namespace outboxlab::drill
