#pragma once

#include "drill/runner/requests.hpp"
#include "drill/runner/run.hpp"

namespace outboxlab::drill {

/// Checks that a finished run has tested what it was meant to test, and marks it inconclusive if not.
class run_checks {
 public:
  struct finished {
    const run_setting& setting;
    const sim::plan& planned;
    program_set& programs;
    const oracle& facts;
    const request_sender& sender;
  };

  run_checks(finished run, run_result& result) : run_(run), result_(result) {}

  /// Throws `input_error` if the workload or a program has failed although no fault was injected.
  void require_baseline_run_to_work() const;
  /// Makes all other checks. `untied` are the programs that have had a broker's message with no matching request.
  void check_all(const std::set<std::string>& untied);

  /// Makes every "holds" of the drill inconclusive.
  void mark_inconclusive(std::string reason) {
    result_.ran.remarks.push_back({sim::remark::level::inconclusive, std::move(reason)});
  }
  /// Like `mark_inconclusive`, and also discards the run's violations.
  void refuse_to_judge(std::string reason);

 private:
  void check_for_blind_spots();
  void check_restarts();
  void check_broker_calls_were_tied(const std::string& program);
  void check_tokens_were_seen();
  /// A sentence with the end of the output of a program that has done no work; empty if there is no such program.
  [[nodiscard]] std::string last_words_of_idle_program() const;
  void check_baseline_run();

  finished run_;
  const drill_file& file_ = run_.setting.drill.file;
  const node_table& nodes_ = run_.setting.drill.nodes;
  run_result& result_;
};

}  // namespace outboxlab::drill
