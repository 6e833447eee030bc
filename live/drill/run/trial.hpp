#pragma once

#include <semaphore>

#include "live/drill/lanes/lane.hpp"
#include "live/drill/run/start_up.hpp"

namespace outboxlab::live::drill {

/// What all the runs of a drill share.
struct trial_setting {
  const cast& nodes;
  const habits& known;
  const std::atomic<bool>& stop;
  /// Starting programs takes most of a run's processor time, so only a few runs may do that at once.
  std::counting_semaphore<>& starts;
};

struct trial_result {
  sim::outcome ran;
  /// For each site of the run, whether the server can be made to refuse the call.
  std::vector<bool> can_fail;
  /// What the programs had done when they were first ready, and whether one began to consume only later.
  habits shown;
  bool started_late = false;
  /// When the programs were started, and when they last made a call. The rest of the run is the lab's own time.
  clock::time_point programs_began;
  clock::time_point programs_ended;
};

/// Runs one plan on real programs: starts them, places the requests, waits for the system to recover, and judges the
/// history. Throws `stopped`; and `input_error` for what the drill file or the programs must mend.
trial_result run_trial(const trial_setting& setting, lane& place, const sim::plan& planned);

}  // namespace outboxlab::live::drill
