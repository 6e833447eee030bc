#pragma once

#include "drill/sweep/fault_coverage.hpp"
#include "drill/sweep/run_totals.hpp"
#include "sim/search/counterexample.hpp"

namespace outboxlab::drill {

struct sweep_options {
  std::optional<std::uint64_t> runs = {};
  std::optional<sim::duration> time = {};
  bool every_cause = false;
  /// For each claim: whether to confirm its findings immediately. Those that are reproduced go to `on_finding`.
  std::vector<bool> urgent = {};
  /// Both callbacks run on the thread that calls `sweep`. `go_on` gets the numbers of runs done and left, several times
  /// a second, and returns false to stop the sweep.
  std::function<bool(std::uint64_t done, std::uint64_t left)> go_on = {};
  std::function<void(std::size_t claim, const sim::counterexample&)> on_finding = {};
};

struct sweep_result {
  struct claim_tally {
    std::uint64_t violated = 0;
    std::vector<sim::counterexample> findings;
  };

  std::vector<claim_tally> claims;
  /// The first plan, and its run.
  sim::plan first_plan;
  sim::outcome first_run;
  std::uint64_t runs = 0;
  std::uint64_t events = 0;
  std::size_t singles = 0;
  std::size_t singles_run = 0;
  std::size_t pairs_run = 0;
  /// An estimate of the time needed for the single faults that were not run.
  sim::duration time_left{};
  fault_coverage coverage;
  run_totals totals;
  bool had_virtual_clock = false;
  /// The plan of each inconclusive run, with the reason that the run is inconclusive.
  std::vector<std::pair<sim::plan, std::string>> inconclusive_runs;
  bool interrupted = false;
};

/// Runs the file's own plan, if it has one. Otherwise it runs the baseline plans, then every single fault, and then
/// pairs of faults if `options` gives a number of runs or a time. Throws `input_error`.
sweep_result sweep(const drill_file& file, plan_runner& programs, const sweep_options& options);

}  // namespace outboxlab::drill
