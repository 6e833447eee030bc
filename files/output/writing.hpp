#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace outboxlab::files {

/// Whether the path is "-", a pipe, a device, or a file descriptor that is already open.
bool is_stream(const std::filesystem::path& path);

/// Throws `input_error` unless files can be written in the folder. The folder need not exist yet.
void require_folder_to_take_files(const std::filesystem::path& folder, const std::string& where);

/// Writes a file atomically, and creates its folder if needed. Appends if the path is a stream. Throws `input_error`.
void write_file(const std::filesystem::path& path, std::string_view text);

}  // namespace outboxlab::files
