#pragma once

#include <optional>
#include <string_view>

#include "sim/core/time.hpp"

/// Times in histories, as nanoseconds since 1970.
namespace outboxlab::cli {

/// Seconds, milliseconds, microseconds or nanoseconds, told apart by size, so that services may differ.
std::optional<sim::instant> epoch_time(long double count);

/// ISO 8601, also with a space for the T, and in UTC if it names no zone; or a number in quotes.
std::optional<sim::instant> time_in_text(std::string_view text);

}  // namespace outboxlab::cli
