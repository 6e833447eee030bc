#pragma once

#include "drill/sweep/fault_coverage.hpp"
#include "drill/sweep/run_totals.hpp"
#include "sim/search/counterexample.hpp"

namespace outboxlab::drill {

struct sweep_progress {
  std::uint64_t runs;
  std::size_t singles_run;
  std::size_t singles;
  /// An estimate of the time needed for the other single faults.
  sim::duration time_left;
  std::size_t broken_claims;
};

struct sweep_options {
  std::optional<std::uint64_t> runs = {};
  /// When the sweep stops, whatever it is doing.
  std::optional<std::chrono::steady_clock::time_point> deadline = {};
  bool every_cause = false;
  share part = {};
  /// The plans of findings that earlier drills have saved.
  std::vector<sim::plan> saved = {};
  /// The verdict that each claim must have. Only a claim that has one gets findings.
  std::vector<std::optional<sim::verdict>> required = {};
  /// Both callbacks run on the thread that calls `sweep`. `go_on` is called several times a second, and returns false
  /// to stop the sweep. `on_finding` gets each finding as soon as it is reproduced.
  std::function<bool(const sweep_progress&)> go_on = {};
  std::function<void(std::size_t claim, const sim::counterexample&)> on_finding = {};
};

/// Why a sweep has ended.
enum class ending : std::uint8_t { work_done, interrupt, deadline, saved_finding };

struct sweep_result {
  struct claim_tally {
    std::uint64_t violated = 0;
    /// How many runs each cause has broken.
    std::map<std::string, std::uint64_t> causes;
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
  std::size_t singles_of_other_parts = 0;
  std::size_t pairs_run = 0;
  /// An estimate of the time needed for the single faults that were not run.
  sim::duration time_left{};
  fault_coverage coverage;
  run_totals totals;
  bool had_virtual_clock = false;
  /// The plan of each inconclusive run, with the reason that the run is inconclusive.
  std::vector<std::pair<sim::plan, std::string>> inconclusive_runs;
  ending ended_by = ending::work_done;
  /// Whether every single fault has been listed, and whether pairs were to follow them.
  bool has_listed = false;
  bool wants_pairs = false;
  share part = {};
};

/// Runs the file's own plan, if it has one. Otherwise it runs the saved findings, the baseline plans, every single
/// fault, and then pairs of faults if `options` gives a number of runs or a deadline. It ends after the saved findings
/// if one of them still fails the drill, unless every cause is wanted. Throws `input_error`.
sweep_result sweep(const drill_file& file, plan_runner& programs, const sweep_options& options);

}  // namespace outboxlab::drill
