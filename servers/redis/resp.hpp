#pragma once

#include <string>
#include <vector>

// Redis's protocol, in its versions RESP2 and RESP3.
namespace outboxlab::servers::redis {

// NOLINTNEXTLINE(misc-no-recursion): an array holds values
struct value {
  /// The first byte of the value on the wire, such as '$' for a string. A null has '_' in both versions.
  char type = '_';
  std::string text = {};
  /// The elements of a list, a set or a push. A map has its keys and values in turn.
  std::vector<value> items = {};

  [[nodiscard]] bool is_error() const { return type == '-' || type == '!'; }
  /// An element, or a null if there is no such element.
  [[nodiscard]] const value& at(std::size_t index) const;
  /// The value of a key in a map, which RESP2 sends as a list.
  [[nodiscard]] const value& field(std::string_view key) const;
};

inline constexpr std::size_t not_resp = std::string_view::npos;

/// The length of the value at the start of the bytes, or 0 if it is incomplete, or `not_resp`. If `into` is given, it
/// gets the value.
std::size_t parse(std::string_view bytes, value* into = nullptr);

std::string encoded(const std::vector<std::string>& command);

}  // namespace outboxlab::servers::redis
