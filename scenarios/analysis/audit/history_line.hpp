#pragma once

#include <array>
#include <optional>
#include <string>

namespace outboxlab::scenarios {

/// The fields of one line of a history that mean something, as text. Null counts as absent.
struct history_line {
  enum field : std::uint8_t { event, message, key, group, time, sequence, business, count };
  static constexpr std::array<std::string_view, count> names{"event", "message",  "key",     "group",
                                                             "time",  "sequence", "business"};

  /// Returns why the text is not one JSON object, or nothing.
  std::optional<std::string> parse(const std::string& text);

  std::array<std::string, count> values;
  /// A field that is a list, an object or a flag.
  std::optional<field> misshapen;
};

}  // namespace outboxlab::scenarios
