#pragma once

#include <semaphore>

#include "drill/runner/worker.hpp"
#include "drill/runner/start_up.hpp"

namespace outboxlab::live::drill {

/// What the first run, which has no fault, teaches of the programs.
struct acquaintance {
  habits start_up;
  /// The longest that a program has been silent between two calls about one message.
  sim::duration longest_step{};
  /// Queues that no program reads, but that get healthy messages too. What lies there is no dead letter.
  std::set<std::string> copying_queues;
  wire::idle_traffic idle;
};

enum class run_purpose : std::uint8_t {
  /// The first run, which shows how the programs start.
  rehearsal,
  /// A run whose sites the sweep lists faults for.
  survey,
  test
};

/// What all the runs of a drill share.
struct trial_setting {
  const cast& nodes;
  const acquaintance& known;
  run_purpose purpose;
  const std::atomic<bool>& stop;
  /// Starting programs takes most of a run's processor time, so only a few runs may do that at once.
  std::counting_semaphore<>& starts;
};

struct trial_result {
  sim::outcome ran;
  /// For each site of the run.
  std::vector<site_traits> traits;
  /// For each fault of the plan: why it did not take effect, or nothing if it did.
  std::vector<std::string> misses;
  acquaintance shown;
  /// Whether a program began to consume only after it had seemed ready.
  bool started_late = false;
  /// When the programs were started, and when they last made a call. The rest of the run is the lab's own time.
  clock::time_point programs_began;
  clock::time_point programs_ended;
};

/// Runs one plan on real programs: starts them, places the requests, waits for the system to recover, and judges the
/// history. Throws `stopped`; and `input_error` for what the drill file or the programs must mend.
trial_result run_trial(const trial_setting& setting, lane& place, const sim::plan& planned);

}  // namespace outboxlab::live::drill
