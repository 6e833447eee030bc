#pragma once

#include <atomic>

#include "drill/programs/programs.hpp"
#include "drill/runner/plan_runner.hpp"

namespace outboxlab::drill {

/// What a program does while it starts, before any request. Later runs treat the program as ready after these signs.
struct start_sign {
  bool talks = false;
  bool consumes = false;

  friend bool operator==(const start_sign&, const start_sign&) = default;
};

/// The start signs of each node. The list is empty before the first run.
using start_signs = std::vector<start_sign>;

/// Lets a little time pass on the programs' clock, or throws `stopped` if `stop` is set.
void tick(const program_set& programs, const std::atomic<bool>& stop);

bool all_ready(const node_table& nodes, const drill_file& file, const start_signs& known,
               const program_set::snapshot& now);

/// Starts the programs, waits until they are ready, and returns their start signs. If `known` is empty, it waits until
/// the signs stop changing. Throws `input_error` if a program does not start.
start_signs start_programs(program_set& programs, const start_signs& known, const std::atomic<bool>& stop);

/// Runs the file's `build` to its end. Throws `input_error` if it fails or takes too long.
void run_build(const drill_file& file, const progress& report);

/// Runs the file's `setup` to its end, with the servers that the file starts itself. Throws `input_error` if it fails
/// or takes too long.
void run_setup(program_set& programs, const progress& report);

}  // namespace outboxlab::drill
