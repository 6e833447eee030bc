#pragma once

#include <nlohmann/json.hpp>

#include "reports/vocabulary.hpp"
#include "scenarios/analysis/report.hpp"

namespace outboxlab::reports {

using json = nlohmann::ordered_json;

/// A new JSON object for a line of output. It holds only the version of the output format.
json json_line();

void print_line(const json& line);

json json_of(const model::value& given);

json json_of(const std::string& scenario, const report& found, const sim::labels& names);

}  // namespace outboxlab::reports
