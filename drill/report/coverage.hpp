#pragma once

#include "drill/sweep/sweep.hpp"
#include "scenarios/analysis/report.hpp"

namespace outboxlab::drill {

/// Adds to a report what the sweep has tried. Marks the report inconclusive for everything that the sweep could not
/// try.
void report_coverage(const drill_file& file, const sweep_result& swept, scenarios::report& found);

}  // namespace outboxlab::drill
