#pragma once

#include "drill/config/drill_file.hpp"
#include "drill/runner/plan_runner.hpp"

namespace outboxlab::drill {

/// A plan with no fault.
struct baseline {
  sim::plan planned;
  /// The messages whose calls get faults. If there are none, the plan is only judged as it is.
  message_set targets = 0;
};

/// The first plan sends one request, and then two more: one with another key and one with the same key. The second plan
/// has three concurrent requests. Rollback and poison plans follow if [send] defines them. If the workload is a command
/// with no placeholder, there is just one plan, which runs it once.
std::vector<baseline> baseline_plans(const drill_file& file);

/// Lists each fault that fits a site of the run, from `first_site` on, if the site is about one of `targets`. The list
/// is sorted by message. For each message, the kinds that most often find bugs come first.
std::vector<sim::fault> faults_for(const drill_file& file, const run_result& run, message_set targets,
                                   std::size_t first_site = 0);

/// Whether a sweep of this file could make this plan. One that was saved under other settings may go beyond them.
bool is_within_bounds(const drill_file& file, const sim::plan& planned);

/// One of several parts of a sweep, numbered from 1.
struct share {
  std::size_t number = 1;
  std::size_t of = 1;

  /// Only the fault's point and kind decide, so the parts agree even if their baseline runs differ.
  [[nodiscard]] bool has(const sim::fault& single) const;
};

struct listed_plan {
  sim::plan planned;
  /// Whether both baseline runs have passed the site of the plan's fault. Some calls happen only with certain timing.
  bool is_steady = true;
};

/// Takes two runs of a baseline plan, and makes a plan for each single fault that fits either run.
std::vector<listed_plan> single_faults(const drill_file& file, const baseline& plain, const run_result& one,
                                       const run_result& other);

/// If a fault of the longest length has made one of the programs' timeouts run out, returns the same plan with a fault
/// that only just outlasts the shortest such timeout. `usual` are the timers of a run with no fault.
std::optional<sim::plan> just_past_timeout(const drill_file& file, const sim::plan& single, const run_result& run,
                                           const std::map<std::string, seen_timers>& usual);

}  // namespace outboxlab::drill
