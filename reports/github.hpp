#pragma once

#include "reports/vocabulary.hpp"
#include "scenarios/analysis/report.hpp"

namespace outboxlab::reports {

/// For GitHub Actions: a workflow command for each finding that fails the result, so that the finding shows beside its
/// line of code. A finding with no such line is put on the file `source`.
std::string github_annotations(const std::string& source, const report& found, const sim::labels& names);

}  // namespace outboxlab::reports
