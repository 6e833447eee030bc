#pragma once

#include <filesystem>
#include <string>

namespace outboxlab::drill {

/// Writes a drill file for the project in a folder, from its Compose file. The file is meant to be saved in that
/// folder. Each value that cannot be known begins with `blank_mark`. It runs nothing. Throws `input_error`.
std::string first_draft(const std::filesystem::path& folder);

}  // namespace outboxlab::drill
