#pragma once

#include "drill/config/drill_file.hpp"
#include "drill/runner/plan_runner.hpp"

namespace outboxlab::drill {

/// The plans with no fault. The first plan sends one request, and then two more: one with another key and one with the
/// same key. The second plan has three concurrent requests. Rollback and poison plans follow if [send] defines them.
std::vector<sim::plan> baseline_plans(const drill_file& file);

/// Lists each fault that fits a site of the run, from `first_site` on. The list is sorted by message. For each message,
/// the kinds that most often find bugs come first. If the plan has three requests, the second request gets no faults.
std::vector<sim::fault> faults_for(const drill_file& file, const sim::plan& planned, const run_result& run,
                                   std::size_t first_site = 0);

struct listed_plan {
  sim::plan planned;
  /// Whether both baseline runs have passed the site of the plan's fault. Some calls happen only with certain timing.
  bool is_steady = true;
};

/// Takes two runs of a baseline plan, and makes a plan for each single fault that fits either run. If the baseline plan
/// has a rollback, only the request that is rolled back gets faults.
std::vector<listed_plan> single_faults(const drill_file& file, const sim::plan& baseline, const run_result& one,
                                       const run_result& other);

}  // namespace outboxlab::drill
