#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace outboxlab::files {

/// "-", a pipe, a device, or a descriptor that is open already.
bool is_stream(const std::filesystem::path& path);

/// Throws `input_error` unless a file can be written there, once the folder has been made.
void require_folder_to_take_files(const std::filesystem::path& folder, const std::string& where);

/// Writes the file whole or not at all, making its folder if need be; or appends to a stream. Throws `input_error`.
void write_file(const std::filesystem::path& path, std::string_view text);

}  // namespace outboxlab::files
