#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace outboxlab::scenarios {

/// Throws `input_error` if the file cannot be read or has more than `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

/// Throws `input_error` unless the text, which begins on this line of the file, is UTF-8.
void require_utf8(std::string_view text, const std::string& file, std::size_t first_line);

/// Writes the file whole or not at all, making its folder if need be. Throws `input_error`.
void write_file(const std::filesystem::path& path, std::string_view text);

}  // namespace outboxlab::scenarios
