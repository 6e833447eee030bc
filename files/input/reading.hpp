#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace outboxlab::files {

/// The limit on the size of a scenario file or a drill file.
inline constexpr std::size_t largest_file = std::size_t{1024} * 1024;

/// Reads up to `most` bytes from the start of a file. Throws `input_error` if the file cannot be read.
std::string start_of_file(const std::filesystem::path& path, std::size_t most);

/// Throws `input_error` if the file cannot be read or has more than `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

/// Throws `input_error` unless the text is UTF-8. `first_line` is the line of the file on which the text begins.
void require_utf8(std::string_view text, const std::string& file, std::size_t first_line);

}  // namespace outboxlab::files
