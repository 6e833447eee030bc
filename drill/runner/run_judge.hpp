#pragma once

#include "drill/diagnosis/steps.hpp"
#include "drill/runner/end_state.hpp"

namespace outboxlab::drill {

/// What a finished run has shown.
struct run_record {
  const sim::plan& planned;
  /// In the order of time.
  const std::vector<timed_event>& timed;
  /// When the first request was sent.
  moment began;
  /// Why the system has not drained, if it has not.
  const std::optional<std::string>& undrained;
  const end_state& state;
  const oracle& facts;
};

/// Fills in a run's history, its verdicts, and the evidence and the diagnosis for each violation. The recovery time
/// must be there already.
void judge_run(const run_setting& setting, const run_record& seen, run_result& result);

}  // namespace outboxlab::drill
