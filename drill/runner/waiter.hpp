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
  /// Waits until the system has drained, and has been quiet for at least `least_quiet`. If it does not drain in time,
  /// returns the reason.
  std::optional<std::string> for_end(sim::duration least_quiet = {});

  /// When the file's `pending` query last found work.
  [[nodiscard]] moment last_pending() const { return last_pending_; }

 private:
  /// The time since the last activity on a healthy message, or since the last fault ended. The answer needs a costly
  /// read of the log. So this function reads the log only now and then during a silence, and otherwise returns 0.
  sim::duration quiet_time(const program_set::snapshot& now, sim::duration first_look);
  /// How long the programs must be silent before the run may end, if no message is missing.
  [[nodiscard]] sim::duration usual_quiet(const program_set::snapshot& now) const;
  [[nodiscard]] sim::duration workload_patience() const;
  /// How long after its last fault the run may go on.
  [[nodiscard]] sim::duration patience() const;
  std::optional<backlog> work_left(const program_set::snapshot& now);
  std::optional<backlog> unusual_timer();
  /// Whether every server that a fault has restarted is up again. Throws if one takes far too long.
  bool are_servers_back(const program_set::snapshot& now);
  /// Whether a committed message may still arrive.
  bool awaits_message();
  /// The longest timer of a server or a program that a run waits for.
  [[nodiscard]] sim::duration longest_awaited_timer() const;
  /// Returns why the system has not drained.
  std::string give_up(const program_set::snapshot& now);

  const run_setting& setting_;
  const drill_file& file_;
  const sim::plan& plan_;
  watched run_;
  worker_clock& time_ = run_.programs.time();
  moment began_ = time_.now();
  moment last_news_;
  moment last_pending_;
  moment last_down_;
  std::string last_backlog_;
  bool has_poison_ = messages_of(plan_, request_kind::poison) != 0;
  /// When the longest unusual timer of each program will have ended.
  std::map<std::string, moment> timers_end_;
  bool waits_for_rows_ = false;
  moment last_look_;
  /// The timers that have delayed work in this run. Each gives the run more time to drain.
  std::set<sim::duration> timers_;
};

}  // namespace outboxlab::drill
