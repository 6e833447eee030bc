#pragma once

#include <atomic>

#include "drill/runner/programs.hpp"
#include "files/input/input_error.hpp"

namespace outboxlab::live::drill {

/// What a program does as it starts, before any request. That is how the lab knows when it is ready.
struct habit {
  bool talks = false;
  bool consumes = false;

  friend bool operator==(const habit&, const habit&) = default;
};

/// By node. Empty before the first run.
using habits = std::vector<habit>;

/// Thrown to end a run when the drill is stopped.
struct stopped : std::exception {};

/// Sleeps a moment, or throws `stopped`.
void tick(const std::atomic<bool>& stop);

bool all_ready(const cast& nodes, const drill_file& file, const habits& known, const testbed::snapshot& now);

/// Starts the programs, and waits until they are ready. With no habits known, it waits until they have settled, and
/// returns what they did. Throws `input_error` if one does not start.
habits start_programs(const cast& nodes, const drill_file& file, const habits& known, testbed& programs,
                      const std::atomic<bool>& stop);

/// Runs the file's `setup` to its end, and returns what it did on the broker. Throws `input_error` if it
/// fails or takes longer than `limit`.
wire::traffic_notes run_setup(const cast& nodes, testbed& programs, sim::duration limit,
                              const std::function<void()>& meanwhile);

/// Blames a node's program, with advice where the cause is known, and its last output.
files::input_error blame(const cast& nodes, testbed& programs, std::size_t node, const std::string& what);

}  // namespace outboxlab::live::drill
