#pragma once

#include "drill/faults/fault_types.hpp"
#include "drill/faults/points.hpp"

namespace outboxlab::drill {

/// Injects the faults of a plan as their points pass, and checks that each has really taken effect. Use it only on the
/// thread of the proxies.
class injector {
 public:
  /// The plan must outlive the injector.
  explicit injector(const sim::plan& planned) : faults_(planned.faults.begin(), planned.faults.end()) {}

  /// Says what is to become of a call that has reached a proxy.
  treatment on_arrival(const call& what, const wire_point& place, const std::shared_ptr<victim>& program);
  /// Hears of each call that a proxy of this program has passed on.
  void on_forward(const call& what, const std::string& program);

  /// When the last fault so far is over.
  [[nodiscard]] clock::time_point calm_from() const { return calm_from_; }
  [[nodiscard]] std::size_t faults_fired() const { return faults_fired_; }
  /// For each fault of the plan: why it has not taken effect, or an empty text if it has.
  [[nodiscard]] std::vector<std::string> misses() const;

 private:
  struct planned_fault {
    explicit planned_fault(const sim::fault& planned) : fault(planned) {}

    const sim::fault& fault;
    /// How many passes have matched its point and message so far.
    std::uint32_t matches = 0;
    bool has_fired = false;
    std::string miss = never_fired;
  };

  std::vector<planned_fault> faults_;
  clock::time_point calm_from_ = clock::now();
  std::size_t faults_fired_ = 0;
};

}  // namespace outboxlab::drill
