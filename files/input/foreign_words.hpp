#pragma once

#include <optional>
#include <string_view>

namespace outboxlab::files {

// Hints for users who type a setting of a real broker, database or library. A hint gives the lab's name for the
// setting, or says that the lab does not model it.

/// The hint for a key of a real product, if there is one. The key may be in any table.
std::optional<std::string_view> translate_key(std::string_view path);
std::optional<std::string_view> translate_value(std::string_view path, std::string_view value);

}  // namespace outboxlab::files
