#pragma once

#include <string>
#include <string_view>

#include "sim/core/time.hpp"

namespace outboxlab::files {

/// Reads "200ms", "1.5s", "1m30s", "5 s", "2 hours" or ISO 8601's "PT5S". Throws `input_error` at `where`.
sim::duration parse_duration(std::string_view text, const std::string& where);

}  // namespace outboxlab::files
