#include "scenarios/file/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <boost/locale/utf.hpp>
#include <cerrno>
#include <fstream>

#include "scenarios/file/input_error.hpp"

namespace outboxlab::scenarios {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code write_in_place(const fs::path& path, std::string_view text) {
  std::ofstream out(path, std::ios::binary);
  out << text;
  out.close();
  return out ? std::error_code{} : last_error();
}

std::error_code replace(const fs::path& path, std::string_view text) {
  std::error_code failed;
  // Through a link, it is the file at the other end that is replaced.
  const fs::path target = fs::weakly_canonical(fs::absolute(path, failed), failed);
  if (failed || (fs::create_directories(target.parent_path(), failed), failed)) {
    return failed;
  }
  const fs::path draft = target.parent_path() / fmt::format(".outboxlab-{}.part", ::getpid());
  failed = write_in_place(draft, text);
  if (!failed) {
    fs::rename(draft, target, failed);
  }
  std::error_code already_gone;
  fs::remove(draft, already_gone);
  return failed;
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t limit) {
  std::ifstream in(path, std::ios::binary);
  std::string text(limit + 1, '\0');
  in.read(text.data(), std::ssize(text));
  if (!in.is_open() || in.bad()) {
    throw input_error(path.string(), "cannot be read: " + last_error().message());
  }
  text.resize(static_cast<std::size_t>(in.gcount()));
  if (text.size() > limit) {
    throw input_error(path.string(), fmt::format("is larger than the limit of {} KiB", limit / 1024));
  }
  return text;
}

void require_utf8(std::string_view text, const std::string& file, std::size_t first_line) {
  namespace utf = boost::locale::utf;
  for (const char* next = text.begin(); next != text.end();) {
    const char* start = next;
    // Text has no NULs, but UTF-16 has one in almost every letter.
    if (const utf::code_point letter = utf::utf_traits<char>::decode(next, text.end());
        letter == 0 || !utf::is_valid_codepoint(letter)) {
      throw input_error(
          fmt::format("{}:{}", file, first_line + static_cast<std::size_t>(std::count(text.begin(), start, '\n'))),
          "the file must be UTF-8, and is not; save it so, or convert it with iconv");
    }
  }
}

void write_file(const fs::path& path, std::string_view text) {
  std::error_code unknown;
  const bool is_device_or_pipe = fs::is_other(path, unknown);
  if (const std::error_code failed = is_device_or_pipe ? write_in_place(path, text) : replace(path, text)) {
    throw input_error(path.string(), "cannot be written: " + failed.message());
  }
}

}  // namespace outboxlab::scenarios
