#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace outboxlab::files {

/// Formats 10000 as "10,000".
std::string with_commas(std::uint64_t count);

/// Formats a count with its noun: "1 fault", "2 faults".
std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace outboxlab::files
