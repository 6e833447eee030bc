#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/core/history.hpp"

namespace outboxlab::sim {

/// Users' text as valid UTF-8 that cannot break a line, drive a terminal or spoil XML: such bytes become "\n" or
/// "\x1b".
std::string printable(std::string_view text);
/// The same, but it keeps the lines.
std::string printable_lines(std::string_view text);

/// "relay" for "relay-2", and "db1" for "db1-2".
std::string_view role_of(std::string_view node);

/// The names by which stories call things. Messages, keys and groups with no name here get a plain one.
struct labels {
  std::vector<std::string> nodes = {};
  std::vector<std::string> keys = {};
  std::vector<std::string> groups = {};
  /// The first is that of message 1.
  std::vector<std::string> messages = {};
  /// If set, it names every message.
  std::function<std::string(message_id)> name_of_message = {};
  /// Words an event's value as the placeholder {state}.
  std::function<std::string(std::int64_t)> name_of_state = {};

  [[nodiscard]] std::string label(node_id id) const { return nodes.at(number(id)); }
  [[nodiscard]] std::string label(message_id id) const;
  [[nodiscard]] std::string label(key_id id) const;
  [[nodiscard]] std::string group_label(std::size_t group) const;

  /// Fills the placeholders of a wording from an event.
  [[nodiscard]] std::string fill(std::string_view wording, const event& from) const;
};

}  // namespace outboxlab::sim
