#pragma once

#include "drill/oracle/oracle.hpp"
#include "drill/runner/requests.hpp"
#include "drill/runner/run.hpp"

namespace outboxlab::drill {

/// Decides when a run sends its next wave of requests, and when the run is over.
class waiter {
 public:
  struct watched {
    program_set& programs;
    oracle& facts;
    const request_sender& sender;
    const start_signs& shown;
  };

  waiter(const run_setting& setting, const sim::plan& planned, watched run)
      : setting_(setting), file_(setting.drill.file), plan_(planned), run_(run) {}

  /// Waits until the current wave has taken effect. It returns early when a new fault is injected, so that the next
  /// wave arrives during the recovery.
  void for_wave(std::size_t faults_before);
  /// Waits until the system has drained. If it does not drain in time, returns the reason.
  std::optional<std::string> for_end();

 private:
  /// The time since the last activity on a healthy message, or since the last fault ended. The answer needs a costly
  /// read of the log. So this function reads the log only now and then during a silence, and otherwise returns 0.
  sim::duration quiet_time(const program_set::snapshot& now);
  /// How long after its last fault the run may go on.
  [[nodiscard]] sim::duration patience() const;
  std::optional<backlog> work_left(const program_set::snapshot& now);

  const run_setting& setting_;
  const drill_file& file_;
  const sim::plan& plan_;
  watched run_;
  clock::time_point last_news_;
  clock::time_point last_look_;
  /// The broker's timers that have delayed work in this run. Each gives the run more time to drain.
  std::set<sim::duration> timers_;
};

}  // namespace outboxlab::drill
