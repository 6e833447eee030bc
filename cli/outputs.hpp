#pragma once

#include <functional>
#include <string>
#include <vector>

#include "files/input/spelling.hpp"
#include "files/output/findings_folder.hpp"

namespace outboxlab::cli {

/// A sort of report, and how to know an earlier one, which may be replaced.
struct report_kind {
  std::string flag;
  /// Its beginning has one of these.
  files::words marks;
  /// Another file with such a name is replaced too, once a copy has been kept.
  files::words extensions = {};
};

inline const report_kind junit_output{"--junit", {"?>\n<testsuites>\n  <testsuite name="}, {".xml"}};
inline const report_kind html_output{"--html", {"<link rel=\"icon\" href=\"data:,\">\n<title>"}, {".html", ".htm"}};
inline const report_kind mermaid_output{"--mermaid", {"sequenceDiagram\n  participant n"}, {".mmd", ".mermaid"}};
inline const report_kind markdown_output{"--markdown", {"<!-- outboxlab review -->"}, {".md", ".markdown"}};
inline const report_kind csv_output{"--csv", {"format,throughput_per_s,"}, {".csv"}};
/// It has no extension: a .jsonl file may be a user's history, which must never be replaced.
inline const report_kind trace_output{
    "--trace",
    {R"({"time":0.0,"event":"subscribed","group":")", R"({"time":0.0,"event":"calls-outside"})",
     R"({"event":"outboxlab-other-family"})"}};

struct output {
  const report_kind& kind;
  /// Empty if the flag was not given.
  const std::string& path;
};

/// Call it before the work. Throws `input_error` for an output that cannot be written, or that would replace an input,
/// another output, or a file of another kind. If one is "-", what a person reads goes to standard
/// error.
void prepare_outputs(const std::vector<output>& outputs, const std::vector<std::string>& inputs, bool prints_json,
                     const std::string& findings_folder = "");

/// Does nothing if the flag was not given. Keeps a copy of what it replaces, unless that is an earlier report.
void write_output(const output& wanted, const std::function<std::string()>& make_text);

/// For a command that is refused after it has begun to write: puts back each file of which it has kept a copy.
void restore_replaced_files();

/// Moves the replay files of earlier runs to stale/, and says so on standard error. Call it after saving.
void set_aside_stale_files(files::findings_folder& folder);

}  // namespace outboxlab::cli
