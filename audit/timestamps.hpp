#pragma once

#include <optional>
#include <string>

#include "sim/core/time.hpp"

/// Times in histories, as nanoseconds since 1970.
namespace outboxlab::audit {

/// Parses an ISO 8601 time from 1700 to 2250. A space may replace the T, and the default zone is UTC. Also parses
/// seconds, milliseconds, microseconds or nanoseconds since 1970. The size of each number decides its unit, so services
/// may log in different units.
std::optional<sim::instant> time_in_text(const std::string& text);

}  // namespace outboxlab::audit
