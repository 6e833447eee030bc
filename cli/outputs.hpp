#pragma once

#include <functional>
#include <string>
#include <vector>

#include "files/input/spelling.hpp"
#include "files/output/findings_folder.hpp"
#include "scenarios/analysis/report.hpp"

namespace outboxlab::cli {

/// A kind of report file, and how to recognize an earlier report of that kind, which may be overwritten.
struct report_kind {
  std::string flag;
  /// An earlier report has one of these strings near its beginning.
  files::words marks;
  /// Any other file with one of these extensions is also overwritten, after a backup copy is made.
  files::words extensions = {};
};

inline const report_kind junit_output{"--junit", {"?>\n<testsuites>\n  <testsuite name="}, {".xml"}};
inline const report_kind html_output{"--html", {"<link rel=\"icon\" href=\"data:,\">\n<title>"}, {".html", ".htm"}};
inline const report_kind mermaid_output{"--mermaid", {"sequenceDiagram\n  participant n"}, {".mmd", ".mermaid"}};
inline const report_kind markdown_output{"--markdown", {"<!-- outboxlab review -->"}, {".md", ".markdown"}};
inline const report_kind csv_output{"--csv", {"format,throughput_per_s,"}, {".csv"}};
/// `extensions` is empty for a trace, because a .jsonl file may be a user's history, which must never be overwritten.
inline const report_kind trace_output{
    "--trace",
    {R"({"time":0.0,"event":"subscribed","group":")", R"({"time":0.0,"event":"calls-outside"})",
     R"({"event":"outboxlab-other-family"})"}};

struct output {
  const report_kind& kind;
  /// The file to write; empty if the flag was not given.
  const std::string& path;
};

/// Checks the outputs before the work starts. Throws `input_error` for an output that cannot be written, or that would
/// overwrite an input, another output, or a file of another kind. If an output is "-", the text for people goes to
/// standard error.
void prepare_outputs(const std::vector<output>& outputs, const std::vector<std::string>& inputs, bool prints_json,
                     const std::string& findings_folder = "");

/// Writes an output, if its flag was given. Makes a backup of any file that it overwrites, except an earlier report.
void write_output(const output& wanted, const std::function<std::string()>& make_text);

/// Restores each overwritten file from its backup. Call it if a command finds bad input after it has begun to write.
void restore_replaced_files();

/// Under GitHub Actions, prints the findings as annotations on standard error.
void annotate(const std::string& source, const scenarios::report& found, const sim::labels& names);

/// Moves the replay files of earlier runs to stale/, and says so on standard error. Call it after saving.
void set_aside_stale_files(files::findings_folder& folder);

}  // namespace outboxlab::cli
