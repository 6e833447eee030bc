#pragma once

#include <memory>
#include <optional>
#include <string>

struct gzFile_s;

namespace outboxlab::audit {

/// Reads the lines of a file, or of standard input for "-". The data may be gzipped. Throws `input_error`.
class line_source {
 public:
  explicit line_source(const std::string& path);

  /// The next line, valid until the next call. NUL bytes, which a crash or a log rotation leaves, also end a line.
  std::optional<std::string_view> next();

  /// The "file:line" of the line that `next` returned last.
  [[nodiscard]] std::string place() const { return name + ":" + std::to_string(number); }

  std::string name;
  std::uint32_t number = 0;
  /// Whether the input ended in the middle of the current line.
  bool is_unfinished = false;
  /// Whether the gzip data is truncated.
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
