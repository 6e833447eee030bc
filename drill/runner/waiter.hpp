#pragma once

#include "drill/oracle/oracle.hpp"
#include "drill/runner/requests.hpp"
#include "drill/runner/run.hpp"

namespace outboxlab::drill {

/// Decides when the next requests of a run go, and when the run is over.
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

  /// The next wave goes once this one has taken effect, or just after a fault has struck, to meet its aftermath.
  void for_wave(std::size_t faults_before);
  /// Returns why the system has not drained, if it has not.
  std::optional<std::string> for_end();

 private:
  /// How long nothing has happened to any healthy message, nor any fault been in force. It reads the log only when
  /// that has lasted a while, as reading costs the server much.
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
  /// The timers of the broker that have held work back in this run, which give it more time to drain.
  std::set<sim::duration> timers_;
};

}  // namespace outboxlab::drill
