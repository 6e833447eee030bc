#include "files/output/writing.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <iostream>

#include "files/input/input_error.hpp"

namespace outboxlab::files {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code write_in_place(const fs::path& path, std::string_view text, std::ios::openmode mode = std::ios::trunc) {
  std::ofstream out(path, std::ios::binary | mode);
  out << text;
  out.close();
  return out ? std::error_code{} : last_error();
}

fs::path draft_in(const fs::path& folder) { return folder / fmt::format(".outboxlab-{}.part", ::getpid()); }

std::error_code replace(const fs::path& path, std::string_view text) {
  std::error_code failed;
  // If the path is a symbolic link, replace the file that it points to.
  const fs::path target = fs::weakly_canonical(fs::absolute(path, failed), failed);
  if (failed || (fs::create_directories(target.parent_path(), failed), failed)) {
    return failed;
  }
  const fs::path draft = draft_in(target.parent_path());
  failed = write_in_place(draft, text);
  if (std::error_code is_new; exists(target, is_new)) {
    permissions(draft, status(target, is_new).permissions(), is_new);
  }
  if (!failed) {
    fs::rename(draft, target, failed);
  }
  std::error_code already_gone;
  fs::remove(draft, already_gone);
  return failed;
}

}  // namespace

bool is_stream(const fs::path& path) {
  std::error_code unknown;
  const std::string name = path.lexically_normal();
  return name == "-" || name.starts_with("/dev/std") || name.starts_with("/dev/fd/") ||
         name.starts_with("/proc/self/fd/") || fs::is_other(path, unknown);
}

void require_folder_to_take_files(const fs::path& folder, const std::string& where) {
  std::error_code failed;
  fs::path nearest = fs::absolute(folder, failed);
  while (!failed && !fs::exists(nearest, failed)) {
    nearest = nearest.parent_path();
  }
  const fs::path draft = draft_in(nearest);
  failed = failed ? failed : write_in_place(draft, "\n");
  if (failed) {
    throw input_error(where, "cannot be written: " + failed.message());
  }
  fs::remove(draft, failed);
}

void write_file(const fs::path& path, std::string_view text) {
  std::error_code failed;
  if (path == "-" || path == "/dev/stdout") {
    std::cout << std::flush;
    failed = std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0 ? failed
                                                                                                         : last_error();
  } else {
    failed = is_stream(path) ? write_in_place(path, text, std::ios::app) : replace(path, text);
  }
  if (failed) {
    throw input_error(path.string(), "cannot be written: " + failed.message());
  }
}

}  // namespace outboxlab::files
