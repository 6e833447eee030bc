#pragma once

#include "drill/config/drill_file.hpp"
#include "drill/runner/plan_runner.hpp"

namespace outboxlab::drill {

/// The plans with no fault. In the first, one request is followed by two more, of another key and of its own. In the
/// others, requests overlap, are rolled back, or are poison, as far as the file says how.
std::vector<sim::plan> baseline_plans(const drill_file& file);

/// Each fault that can strike at a site of the run from `first_site` on: by message, and then the most fruitful kinds
/// first. It passes over the middle one of three requests, which only stands by.
std::vector<sim::fault> faults_for(const drill_file& file, const sim::plan& planned, const run_result& run,
                                   std::size_t first_site = 0);

struct listed_plan {
  sim::plan planned;
  /// Whether every run with no fault has passed the site of its fault. Timing decides some calls.
  bool is_steady = true;
};

/// A plan for each single fault that either of two runs of a plan with no fault allows. Of a plan with a rollback, only
/// the request that is rolled back gets faults.
std::vector<listed_plan> single_faults(const drill_file& file, const sim::plan& baseline, const run_result& one,
                                       const run_result& other);

}  // namespace outboxlab::drill
