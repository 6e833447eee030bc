#pragma once

#include <semaphore>

#include "drill/diagnosis/steps.hpp"
#include "drill/oracle/oracle.hpp"
#include "drill/oracle/usual_outcome.hpp"
#include "drill/runner/plan_runner.hpp"
#include "drill/runner/start_up.hpp"

namespace outboxlab::drill {

/// What the drill learns about the programs from its first run, which has no fault.
struct program_habits {
  start_signs start_up;
  /// The longest that a program has been silent between two calls about one message.
  sim::duration longest_step{};
  /// The queues that no program reads, but that get copies of healthy messages. Such copies are not dead letters.
  std::set<std::string> copying_queues;
  /// What the programs do while they have no work, for each of the two kinds of tracker, and in the databases.
  idle_traffic idle;
  idle_calls idle_work;
  std::set<change_kind> idle_changes;
  std::map<std::string, seen_timers> timers;
  /// What the programs do about each message.
  traces steps;
};

/// What a run gets from its deployment.
struct run_setting {
  drill_context drill;
  const program_habits& known;
  run_purpose purpose;
  const std::atomic<bool>& stop;
  /// Limits how many runs start their programs at once, as starting takes most of a run's CPU time.
  std::counting_semaphore<>& starts;
  /// Whether some run has waited for hours in vain. Later runs then give up sooner.
  std::atomic<bool>& has_waited_in_vain;
  /// How the plan's requests end with no fault; null if that is not known.
  const usual_outcome* usual;
};

struct finished_run {
  run_result result;
  program_habits shown;
  /// Whether a program began to consume only after it had seemed ready.
  bool started_late = false;
  /// The tables of `observe.state`, if the workload has succeeded and the system has drained.
  std::optional<final_state> state = {};
};

/// Runs one plan: starts the programs, places the requests, waits for the system to recover, and judges the history.
/// Throws `stopped`, and `input_error` for a mistake in the drill file or a program that does not work.
finished_run run_once(const run_setting& setting, const worker& servers, const sim::plan& planned);

}  // namespace outboxlab::drill
