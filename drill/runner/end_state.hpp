#pragma once

#include "drill/runner/run.hpp"

namespace outboxlab::drill {

/// What the invariants and `same-outcome` say about the state of a system that has drained.
struct end_state {
  /// How each claim that is broken is broken, by the claim's index.
  std::map<std::size_t, std::string> violations;
  /// The tables of `observe.state`; nullopt if the file has none, or the workload has failed.
  std::optional<final_state> tables;
};

/// Throws `input_error` if a query or a command cannot be run, and `stopped`.
end_state judge_end_state(const run_setting& setting, const worker& servers, program_set& programs,
                          bool has_workload_succeeded);

/// Runs the queries of the file once, so that a mistake in them shows before the workload. Throws `input_error`.
void try_queries(const drill_file& file, const worker& servers);

}  // namespace outboxlab::drill
