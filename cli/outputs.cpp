#include "cli/outputs.hpp"

#include <unistd.h>

#include <iostream>

#include "files/input/input_error.hpp"
#include "files/input/reading.hpp"
#include "files/output/counts.hpp"
#include "files/output/writing.hpp"
#include "reports/github.hpp"

namespace outboxlab::cli {

namespace {

namespace fs = std::filesystem;
using files::input_error;

bool is_earlier_report(const output& wanted) {
  const std::string start = files::start_of_file(wanted.path, 1000);
  return fs::path(wanted.path).extension() != ".toml" &&
         (start.empty() || std::ranges::any_of(wanted.kind.marks, [&](std::string_view mark) {
            return start.find(mark) != std::string::npos;
          }));
}

/// The files that this command has overwritten, each with the path of its backup.
std::vector<std::pair<std::string, std::string>> kept_copies;

/// Whether the paths are equal, or one lies inside the other.
bool overlap(const fs::path& one, const fs::path& other) {
  const auto [rest_of_one, rest_of_other] = std::ranges::mismatch(one, other);
  return rest_of_one == one.end() || rest_of_other == other.end();
}

void keep_copy(const std::string& path) {
  std::string copy;
  for (int number = 1; copy.empty() || fs::exists(copy); ++number) {
    copy = path + ".~" + std::to_string(number) + "~";
  }
  fs::copy_file(path, copy);
  kept_copies.emplace_back(fs::canonical(path), copy);
  std::cerr << sim::printable("outboxlab: " + path + " is not an earlier report, so a copy of it is kept as " + copy)
            << '\n';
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
  if (!is_earlier_report(wanted) &&
      std::ranges::count(wanted.kind.extensions, fs::path(wanted.path).extension().string()) == 0) {
    throw input_error(
        where, "would overwrite a file that is not an earlier report of this kind; name another, or remove it first");
  }
}

}  // namespace

void prepare_outputs(const std::vector<output>& outputs, const std::vector<std::string>& inputs, bool prints_json,
                     const std::string& findings_folder) {
  std::vector<fs::path> taken;
  if (std::error_code unknown; !findings_folder.empty()) {
    // Reserve the finding files with a placeholder path. A report may go inside their folder, but may not replace it.
    taken.push_back(weakly_canonical(fs::absolute(findings_folder), unknown) / "*.toml");
  }
  for (const output& each : outputs) {
    const std::string where = each.kind.flag + " " + each.path;
    if (each.path == "-") {
      if (std::exchange(prints_json, true)) {
        throw input_error(where, "standard output can take only one report, and --json is one");
      }
      std::cout.rdbuf(std::cerr.rdbuf());
    } else if (!each.path.empty() && !files::is_stream(each.path)) {
      require_replaceable(each, inputs, where);
      files::require_folder_to_take_files(fs::absolute(each.path).parent_path(), where);
      const fs::path target = weakly_canonical(fs::absolute(each.path));
      if (std::ranges::any_of(taken, std::bind_front(overlap, target))) {
        throw input_error(where, "another output goes there too");
      }
      taken.push_back(target);
    }
  }
}

void write_output(const output& wanted, const std::function<std::string()>& make_text) {
  if (wanted.path.empty()) {
    return;
  }
  const std::string text = make_text();
  if (!files::is_stream(wanted.path) && fs::exists(wanted.path) && !is_earlier_report(wanted)) {
    keep_copy(wanted.path);
  }
  files::write_file(wanted.path, text);
}

void restore_replaced_files() {
  for (const auto& [path, copy] : std::exchange(kept_copies, {})) {
    if (std::error_code failed; fs::rename(copy, path, failed), !failed) {
      std::cerr << sim::printable("outboxlab: " + path + " is restored from that copy") << '\n';
    }
  }
}

void annotate(const std::string& source, const scenarios::report& found, const sim::labels& names) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing changes the environment
  if (const char* is_there = std::getenv("GITHUB_ACTIONS");
      is_there != nullptr && is_there == std::string_view("true")) {
    std::cerr << reports::github_annotations(source, found, names);
  }
}

void set_aside_stale_files(files::findings_folder& folder) {
  if (const std::size_t moved = folder.set_aside_the_rest(); moved > 0) {
    std::cerr << "outboxlab: moved " << files::counted(moved, "replay file") << " of earlier runs to "
              << sim::printable(folder.stale().string()) << '\n';
  }
}

}  // namespace outboxlab::cli
