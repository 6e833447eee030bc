#pragma once

#include "sim/core/spans.hpp"
#include "sim/faults/injector.hpp"
#include "sim/net/call.hpp"
#include "sim/run/model.hpp"

namespace outboxlab::sim {

struct run_options {
  bool skip_quiet_time = true;
  bool gather_evidence = false;
  /// Tasks, not counting repeats, after which a run that has not ended is inconclusive.
  std::uint64_t budget = 5'000'000;
  /// For pictures: called after each task that added to the history. Given, the run also keeps its spans.
  std::function<void(const deployment&, const history&)> watch = {};
  call_observer* tap = nullptr;
};

struct outcome {
  history events;
  std::vector<site> sites;
  std::vector<span> spans;
  /// One for each claim of the model.
  std::vector<judgement> claims;
  /// For each claim, if asked for and violated.
  std::vector<std::vector<std::string>> evidence;
  std::vector<node_id> wall_clock_users;
  std::uint64_t tasks_run = 0;
  /// False if the budget ran out first.
  bool ended = false;

  /// Whether the fault at this position of the plan struck.
  [[nodiscard]] bool fired(std::size_t fault) const;
};

/// A pure function of its arguments. Throws `misuse`.
outcome run(const model& design, const plan& planned, const run_options& options = {});

}  // namespace outboxlab::sim
