#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace outboxlab::model::redis {

/// A Redis command: its name in capitals, and then its arguments.
using command = std::vector<std::string>;

// NOLINTBEGIN(misc-no-recursion): replies nest
/// A value of the RESP2 protocol.
struct reply {
  enum class type : std::uint8_t { status, error, integer, bulk, null, array };

  type is = type::null;
  std::string text = {};
  std::vector<reply> items = {};

  static reply status(std::string text) { return {type::status, std::move(text)}; }
  static reply error(std::string text) { return {type::error, std::move(text)}; }
  static reply integer(std::int64_t value) { return {type::integer, std::to_string(value)}; }

  [[nodiscard]] bool is_error(std::string_view code = {}) const { return is == type::error && text.starts_with(code); }
};
// NOLINTEND(misc-no-recursion)

}  // namespace outboxlab::model::redis
