#pragma once

#include "drill/config/nodes.hpp"
#include "drill/sweep/sweep.hpp"
#include "files/output/findings_folder.hpp"
#include "scenarios/analysis/report.hpp"

namespace outboxlab::drill {

/// The claims and what the file expects of them, with nothing found yet.
scenarios::report blank_report(const drill_file& file);

/// The verdicts, points and doubts of a sweep.
scenarios::report report_on(const drill_file& file, const sweep_result& swept);

/// Writes each finding as a drill file, and in a folder beside it, what each program printed and a page to step
/// through.
void save_findings(scenarios::report& found, const drill_file& file, const node_table& nodes,
                   files::findings_folder& saved);

}  // namespace outboxlab::drill
