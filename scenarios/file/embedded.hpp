#pragma once

#include <map>
#include <string_view>

namespace outboxlab {

/// Text by file name, less any ".toml". The build generates the functions below from folders of the source tree.
using embedded_files = std::map<std::string_view, std::string_view>;

const embedded_files& catalog_files();
const embedded_files& preset_files();
const embedded_files& page_files();

}  // namespace outboxlab
