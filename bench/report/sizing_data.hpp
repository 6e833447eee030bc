#pragma once

#include "bench/load/sizing.hpp"
#include "reports/json.hpp"

/// A sizing as data, for other programs to read.
namespace outboxlab::bench {

reports::json details_of(const combination& one);

/// A row for each combination, and a column for each single figure of the JSON.
std::string csv_of(const sizing& report);

}  // namespace outboxlab::bench
