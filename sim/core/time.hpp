#pragma once

#include <chrono>
#include <string>

namespace outboxlab::sim {

using duration = std::chrono::nanoseconds;

/// Time since the start of a run.
using instant = duration;

inline constexpr instant never = instant::max();

/// Formats a duration exactly, as scenario files write it: "1m30s".
std::string exact_text(duration length);

/// Formats a duration rounded, as stories print it: "5.2 s".
std::string rounded_text(duration length);

}  // namespace outboxlab::sim
