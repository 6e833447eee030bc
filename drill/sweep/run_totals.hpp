#pragma once

#include "drill/runner/plan_runner.hpp"

namespace outboxlab::drill {

/// What the runs of a sweep have shown, apart from violations.
struct run_totals {
  void add(const sim::plan& planned, const run_result& run);

  sim::duration clock_time{};
  /// The longest recovery, and the last fault of its plan.
  std::optional<std::pair<sim::duration, sim::fault>> slowest_recovery;
  /// The numbers of runs with faults: all, those in which the workload changed nothing, and those that `same-outcome`
  /// judged.
  std::size_t with_faults = 0;
  std::size_t unchanged = 0;
  std::size_t compared = 0;
  /// The runs with faults that have not drained. Their final state has not been judged.
  std::size_t undrained = 0;
  std::set<std::string> columns_left_out;
  std::set<std::string> hindrances;
  /// The nodes that have made or received a call, or stored a change, in a run with no fault.
  std::set<sim::node_id> used;
  /// For each node: how many faults of each kind were injected at a call that it made or received. A run counts only if
  /// the workload has changed something.
  std::map<sim::node_id, std::map<std::string_view, std::size_t>> faults_met;
};

}  // namespace outboxlab::drill
