#pragma once

#include <optional>

#include "drill/sandbox/worker_clock.hpp"

namespace outboxlab::drill {

/// Tries a virtual clock on a small program. Returns why it cannot work on this machine, or nullopt if it can.
std::optional<std::string> obstacle_to_virtual_clock();

/// Makes a clock that runs at the real speed while anything is busy, and jumps ahead whenever everything waits. No jump
/// is longer than `longest_jump`. The clock must outlive every command that uses it.
std::unique_ptr<worker_clock> make_virtual_clock(sim::duration longest_jump);

}  // namespace outboxlab::drill
