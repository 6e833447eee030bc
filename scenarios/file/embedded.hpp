#pragma once

#include <map>
#include <string_view>

namespace outboxlab {

/// Maps a file name, without ".toml", to its text. The build generates the functions below from source folders.
using embedded_files = std::map<std::string_view, std::string_view>;

const embedded_files& catalog_files();
const embedded_files& preset_files();
const embedded_files& page_files();

}  // namespace outboxlab
