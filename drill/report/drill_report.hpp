#pragma once

#include "drill/config/nodes.hpp"
#include "drill/sweep/sweep.hpp"
#include "files/output/findings_folder.hpp"
#include "scenarios/analysis/report.hpp"

namespace outboxlab::drill {

/// A report with the claims and what the file expects of them, but no results yet.
scenarios::report blank_report(const drill_file& file);

/// Adds the place in the source to a finding's diagnosis.
sim::counterexample with_source(sim::counterexample finding, std::size_t claim, const drill_file& file);

/// The plans of the findings that earlier drills have saved.
std::vector<sim::plan> plans_saved_in(const files::findings_folder& folder);

/// The report on a sweep: its verdicts, its points, and any reasons that it is inconclusive.
scenarios::report report_on(const drill_file& file, const sweep_result& swept);

/// Saves each finding as a drill file. A folder beside the file gets each program's output and an HTML replay page.
void save_findings(scenarios::report& found, const drill_file& file, const node_table& nodes,
                   files::findings_folder& saved);

}  // namespace outboxlab::drill
