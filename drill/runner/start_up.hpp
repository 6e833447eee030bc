#pragma once

#include <atomic>

#include "drill/runner/plan_runner.hpp"
#include "drill/runner/programs.hpp"

namespace outboxlab::drill {

/// What a program does as it starts, before any request. That is how the lab knows when it is ready.
struct start_sign {
  bool talks = false;
  bool consumes = false;

  friend bool operator==(const start_sign&, const start_sign&) = default;
};

/// By node. Empty before the first run.
using start_signs = std::vector<start_sign>;

/// Sleeps a moment, or throws `stopped`.
void tick(const std::atomic<bool>& stop);

bool all_ready(const node_table& nodes, const drill_file& file, const start_signs& known,
               const program_set::snapshot& now);

/// Starts the programs, and waits until they are ready. With no signs known, it waits until they have settled, and
/// returns what they did. Throws `input_error` if one does not start.
start_signs start_programs(program_set& programs, const start_signs& known, const std::atomic<bool>& stop);

/// Runs the file's `setup` to its end. Throws `input_error` if it fails or takes too long.
void run_setup(program_set& programs, const std::function<void()>& meanwhile);

/// Blames a node's program, with advice where the cause is known, and its last output.
input_error blame(program_set& programs, std::size_t node, const std::string& what);

}  // namespace outboxlab::drill
