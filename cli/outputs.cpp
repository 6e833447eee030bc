#include "cli/outputs.hpp"

#include <unistd.h>

#include <iostream>
#include <set>

#include "scenarios/analysis/check.hpp"
#include "scenarios/file/files.hpp"
#include "scenarios/file/input_error.hpp"

namespace outboxlab::cli {

namespace {

namespace fs = std::filesystem;
using scenarios::input_error;

bool is_earlier_report(const output& wanted) {
  const std::string start = scenarios::start_of_file(wanted.path, 1000);
  // An XML declaration takes a line of its own.
  const std::string first_line =
      start.substr(0, start.find('\n', start.starts_with("<?xml") ? start.find('\n') + 1 : 0));
  const fs::path extension = fs::path(wanted.path).extension();
  return extension != ".toml" && (start.empty() || std::ranges::count(wanted.kind.extensions, extension.string()) > 0 ||
                                  std::ranges::any_of(wanted.kind.marks, [&](std::string_view mark) {
                                    return first_line.find(mark) != std::string::npos;
                                  }));
}

void require_replaceable(const output& wanted, const std::vector<std::string>& inputs, const std::string& where) {
  std::error_code failed;
  const fs::file_status status = fs::status(wanted.path, failed);
  if (status.type() == fs::file_type::not_found && !wanted.path.ends_with('/')) {
    return;
  }
  if (!is_regular_file(status) || ::access(wanted.path.c_str(), W_OK) != 0) {
    throw input_error(where, "cannot be written: " + (is_regular_file(status)                 ? "it is read-only"
                                                      : failed && !wanted.path.ends_with('/') ? failed.message()
                                                                                              : "it is a folder"));
  }
  if (std::ranges::any_of(inputs, [&](const std::string& each) {
        return fs::equivalent(each == "-" ? "/dev/stdin" : each, wanted.path, failed);
      })) {
    throw input_error(where, "would overwrite the input; name another file");
  }
  if (!is_earlier_report(wanted)) {
    throw input_error(
        where, "would overwrite a file that is not an earlier report of this kind; name another, or remove it first");
  }
}

}  // namespace

void prepare_outputs(const std::vector<output>& outputs, const std::vector<std::string>& inputs, bool prints_json) {
  std::set<fs::path> taken;
  for (const output& each : outputs) {
    const std::string where = each.kind.flag + " " + each.path;
    if (each.path == "-") {
      if (std::exchange(prints_json, true)) {
        throw input_error(where, "standard output can take only one report, and --json is one");
      }
      std::cout.rdbuf(std::cerr.rdbuf());
    } else if (!each.path.empty() && !scenarios::is_stream(each.path)) {
      require_replaceable(each, inputs, where);
      scenarios::require_folder_to_take_files(fs::absolute(each.path).parent_path(), where);
      if (!taken.insert(weakly_canonical(fs::absolute(each.path))).second) {
        throw input_error(where, "another report goes to that file too");
      }
    }
  }
}

void set_aside_stale_files(scenarios::findings_folder& folder) {
  if (const std::size_t moved = folder.set_aside_the_rest(); moved > 0) {
    std::cerr << "outboxlab: moved " << scenarios::counted(moved, "replay file") << " of earlier runs to "
              << sim::printable(folder.stale().string()) << '\n';
  }
}

}  // namespace outboxlab::cli
