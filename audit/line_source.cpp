#include "audit/line_source.hpp"

#include <unistd.h>
#include <zlib.h>

#include <cstring>

#include "files/input/input_error.hpp"

namespace outboxlab::audit {

line_source::line_source(const std::string& path)
    : name(path == "-" ? "standard input" : path),
      file_(path == "-" ? gzdopen(::dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"), gzclose) {
  if (!file_) {
    throw input_error(name, "cannot be read: " + std::generic_category().message(errno));
  }
}

bool line_source::read_more() {
  constexpr std::size_t longest_line = std::size_t{16} << 20;
  constexpr unsigned chunk = 1 << 18;
  buffer_.erase(0, std::exchange(start_, 0));
  const std::size_t kept = buffer_.size();
  if (kept > longest_line) {
    throw input_error(place(), "is longer than the limit of 16 MiB for a line");
  }
  buffer_.resize(kept + chunk);
  const int count = gzread(file_.get(), buffer_.data() + kept, chunk);
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (count < 0) {
    throw input_error(
        name, code == Z_ERRNO ? "cannot be read: " + std::generic_category().message(errno) : "is damaged gzip data");
  }
  is_cut_short |= code == Z_BUF_ERROR;
  buffer_.resize(kept + static_cast<std::size_t>(count));
  return count > 0;
}

std::optional<std::string_view> line_source::next() {
  number += begins_line_ ? 1 : 0;
  // `strcspn` stops at a newline or a NUL. The buffer also ends with a NUL.
  std::size_t length = std::strcspn(buffer_.c_str() + start_, "\n");
  while (start_ + length == buffer_.size() && !is_unfinished) {
    is_unfinished = !read_more();
    length += std::strcspn(buffer_.c_str() + start_ + length, "\n");
  }
  if (start_ == buffer_.size()) {
    return std::nullopt;
  }
  const std::string_view line(buffer_.data() + start_, length);
  start_ += length;
  begins_line_ = buffer_[start_] == '\n';
  has_nuls |= !begins_line_ && !is_unfinished;
  start_ = begins_line_ ? start_ + 1 : std::min(buffer_.find_first_not_of('\0', start_), buffer_.size());
  return line;
}

}  // namespace outboxlab::audit
