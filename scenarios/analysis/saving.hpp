#pragma once

#include "files/output/findings_folder.hpp"
#include "scenarios/analysis/report.hpp"

namespace outboxlab::scenarios {

/// Writes a replay file for each counterexample and breaking condition.
void save_replays(report& found, const scenario& subject, findings_folder& saved);

void save_counterexamples(report& found, findings_folder& folder,
                          const std::function<std::string(const sim::counterexample&, std::size_t claim)>& text_of);

}  // namespace outboxlab::scenarios
