#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/core/history.hpp"

namespace outboxlab::sim {

/// Makes a user's text safe to print. Bytes that are not valid UTF-8, or that could break a line, control a terminal or
/// spoil XML, become escapes such as "\n" or "\x1b".
std::string printable(std::string_view text);
/// Like `printable`, but keeps line breaks.
std::string printable_lines(std::string_view text);

/// Returns a copy of the text that lives until the lab exits.
std::string_view interned(const std::string& text);

/// Shortens a long text, such as a statement, at a space.
std::string abridged(const std::string& text);

/// A node's name without its number: "relay" for "relay-2", and "db1" for "db1-2".
std::string_view role_of(std::string_view node);

/// The names that stories print. A message, key or group that is not named here gets a default name, such as "m1".
struct labels {
  std::vector<std::string> nodes = {};
  std::vector<std::string> keys = {};
  std::vector<std::string> groups = {};
  /// The names of the messages, starting with message 1.
  std::vector<std::string> messages = {};
  /// If set, this function names every message, and `messages` is not used.
  std::function<std::string(message_id)> name_of_message = {};
  /// Turns an event's value into the text for the placeholder {state}.
  std::function<std::string(std::int64_t)> name_of_state = {};

  [[nodiscard]] std::string label(node_id id) const { return nodes.at(number(id)); }
  [[nodiscard]] std::string label(message_id id) const;
  [[nodiscard]] std::string label(key_id id) const;
  [[nodiscard]] std::string group_label(std::size_t group) const;

  /// Fills the placeholders of a wording from an event.
  [[nodiscard]] std::string fill(std::string_view wording, const event& from) const;
};

}  // namespace outboxlab::sim
