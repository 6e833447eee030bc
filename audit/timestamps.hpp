#pragma once

#include <optional>
#include <string>

#include "sim/core/time.hpp"

/// Times in histories, as nanoseconds since 1970.
namespace outboxlab::audit {

/// ISO 8601 from 1700 to 2250, also with a space for the T, and in UTC if it names no zone. Or a count of seconds,
/// milliseconds, microseconds or nanoseconds, told apart by size, so that services may differ.
std::optional<sim::instant> time_in_text(const std::string& text);

}  // namespace outboxlab::audit
