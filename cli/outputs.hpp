#pragma once

#include <string>
#include <vector>

#include "scenarios/file/findings_folder.hpp"
#include "scenarios/file/spelling.hpp"

namespace outboxlab::cli {

/// A sort of report, and how to know an earlier one, which may be replaced.
struct report_kind {
  std::string flag;
  /// Its first lines have one of these.
  scenarios::words marks;
  /// Or else its name ends in one of these.
  scenarios::words extensions = {};
};

inline const report_kind junit_output{"--junit", {"<testsuites>"}, {".xml"}};
inline const report_kind html_output{"--html", {"<!doctype html>"}, {".html", ".htm"}};
inline const report_kind mermaid_output{"--mermaid", {"sequenceDiagram"}, {".mmd", ".mermaid"}};
inline const report_kind csv_output{"--csv", {"format,throughput_per_s,"}, {".csv"}};
/// No name will do, as a trace is named like any history.
inline const report_kind trace_output{"--trace", {R"({"time":0.0,"event":")", R"({"event":"outboxlab-other-family"})"}};

struct output {
  const report_kind& kind;
  /// Empty if the flag was not given.
  const std::string& path;
};

/// Call it before the work. Throws `input_error` for an output that cannot be written, or that would replace an input,
/// another output, or any file that is not an earlier report. If one is "-", what a person reads goes to standard
/// error.
void prepare_outputs(const std::vector<output>& outputs, const std::vector<std::string>& inputs, bool prints_json);

/// Call it after saving. It tells of them on standard error, as a report does not depend on earlier runs.
void set_aside_stale_files(scenarios::findings_folder& folder);

}  // namespace outboxlab::cli
