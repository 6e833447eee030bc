#pragma once

#include <optional>
#include <string_view>

namespace outboxlab::files {

// What the words of real brokers, databases and libraries are called in an outbox scenario, or that they have no model.

/// In whichever table it stands.
std::optional<std::string_view> translate_key(std::string_view path);
std::optional<std::string_view> translate_value(std::string_view path, std::string_view value);

}  // namespace outboxlab::files
