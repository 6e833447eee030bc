#pragma once

#include <memory>
#include <optional>
#include <string>

struct gzFile_s;

namespace outboxlab::audit {

/// The lines of a file, or of standard input for "-", whether or not gzip has packed it. Throws `input_error`.
class line_source {
 public:
  explicit line_source(const std::string& path);

  /// Valid until the next call. NUL bytes, which a crash or a rotation leaves in a log, part a line into several.
  std::optional<std::string_view> next();

  /// "file:line" of that one.
  [[nodiscard]] std::string place() const { return name + ":" + std::to_string(number); }

  std::string name;
  std::uint32_t number = 0;
  /// Whether the input has ended within that line.
  bool is_unfinished = false;
  /// Whether the packed data has stopped in the middle.
  bool is_cut_short = false;
  bool has_nuls = false;

 private:
  bool read_more();

  std::shared_ptr<gzFile_s> file_;
  std::string buffer_;
  std::size_t start_ = 0;
  bool begins_line_ = true;
};

}  // namespace outboxlab::audit
