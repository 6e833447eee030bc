#pragma once

#include "bench/load/sizing.hpp"
#include "reports/json.hpp"

/// The results of `bench` as JSON and CSV, for other programs to read.
namespace outboxlab::bench {

reports::json details_of(const combination& one);

/// The results as CSV, with a row for each combination and a column for each scalar figure of the JSON.
std::string csv_of(const sizing& report);

}  // namespace outboxlab::bench
