#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace outboxlab::scenarios {

/// Throws `input_error` if the file cannot be read.
std::string start_of_file(const std::filesystem::path& path, std::size_t most);

/// Throws `input_error` if the file cannot be read or has more than `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

/// Throws `input_error` unless the text, which begins on this line of the file, is UTF-8.
void require_utf8(std::string_view text, const std::string& file, std::size_t first_line);

/// "-", a pipe, a device, or a descriptor that is open already.
bool is_stream(const std::filesystem::path& path);

/// Throws `input_error` unless a file can be written there, once the folder has been made.
void require_folder_to_take_files(const std::filesystem::path& folder, const std::string& where);

/// Writes the file whole or not at all, making its folder if need be; or appends to a stream. Throws `input_error`.
void write_file(const std::filesystem::path& path, std::string_view text);

}  // namespace outboxlab::scenarios
