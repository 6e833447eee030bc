#include "files/input/reading.hpp"

#include <fmt/format.h>

#include <boost/locale/utf.hpp>
#include <cerrno>
#include <fstream>

#include "files/input/input_error.hpp"

namespace outboxlab::files {

std::string start_of_file(const std::filesystem::path& path, std::size_t most) {
  std::ifstream in(path, std::ios::binary);
  std::string text(most, '\0');
  in.read(text.data(), std::ssize(text));
  if (!in.is_open() || in.bad()) {
    throw input_error(path.string(), "cannot be read: " + std::generic_category().message(errno));
  }
  text.resize(static_cast<std::size_t>(in.gcount()));
  return text;
}

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
  std::string text = start_of_file(path, limit + 1);
  if (text.size() > limit) {
    throw input_error(path.string(), fmt::format("is larger than the limit of {} KiB", limit / 1024));
  }
  return text;
}

void require_utf8(std::string_view text, const std::string& file, std::size_t first_line) {
  namespace utf = boost::locale::utf;
  for (const char* next = text.begin(); next != text.end();) {
    const char* start = next;
    // A NUL is valid UTF-8, but reject it: the file is probably UTF-16, where most characters have a NUL byte.
    if (const utf::code_point letter = utf::utf_traits<char>::decode(next, text.end());
        letter == 0 || !utf::is_valid_codepoint(letter)) {
      throw input_error(
          fmt::format("{}:{}", file, first_line + static_cast<std::size_t>(std::count(text.begin(), start, '\n'))),
          "the file must be UTF-8, and is not; save it so, or convert it with iconv");
    }
  }
}

}  // namespace outboxlab::files
