#include "sim/core/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <mutex>
#include <set>

namespace outboxlab::sim {

namespace {

namespace utf = boost::locale::utf;

/// True for control characters, characters that reorder or break a line, and the two non-characters that XML forbids.
bool needs_escape(utf::code_point letter) {
  return letter < ' ' || (letter >= 0x7f && letter <= 0x9f) || (letter >= 0x2028 && letter <= 0x202e) ||
         (letter >= 0x2066 && letter <= 0x2069) || letter == 0xfffe || letter == 0xffff;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  for (const char* next = text.begin(); next != text.end();) {
    const char* start = next;
    const utf::code_point letter = utf::utf_traits<char>::decode(next, text.end());
    if (!utf::is_valid_codepoint(letter)) {
      next = start + 1;
    } else if (!needs_escape(letter)) {
      shown.append(start, next);
      continue;
    }
    for (const char byte : std::string_view(start, next)) {
      shown += byte == '\n' ? R"(\n)" : fmt::format(R"(\x{:02x})", static_cast<unsigned char>(byte));
    }
  }
  return shown;
}

std::string printable_lines(std::string_view text) {
  std::string shown;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
    shown += printable(text.substr(0, end)) + '\n';
  }
  return shown + printable(text);
}

std::string_view interned(const std::string& text) {
  static std::mutex guard;
  static std::set<std::string> texts;
  const std::scoped_lock lock(guard);
  return *texts.insert(text).first;
}

std::string abridged(const std::string& text) {
  constexpr std::size_t widest = 72;
  return text.size() > widest ? text.substr(0, text.rfind(' ', widest - 4)).substr(0, widest) + " ..." : text;
}

std::string_view role_of(std::string_view node) {
  const std::size_t end = node.find_last_not_of("0123456789");
  return end < node.size() - 1 && node[end] == '-' ? node.substr(0, end) : node;
}

std::string labels::label(message_id id) const {
  if (name_of_message && id != message_id::none) {
    return name_of_message(id);
  }
  return number(id) - 1 < messages.size() ? messages[number(id) - 1] : fmt::format("m{}", number(id));
}

std::string labels::label(key_id id) const {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
  const std::size_t index = number(id);
  if (index < keys.size()) {
    return keys[index];
  }
  return index < letters.size() ? std::string(1, letters[index]) : fmt::format("k{}", index + 1);
}

std::string labels::group_label(std::size_t group) const {
  return group < groups.size() ? groups[group] : fmt::format("group-{}", group + 1);
}

std::string labels::fill(std::string_view wording, const event& from) const {
  const bool value_is_node = wording.find("{node}") != std::string_view::npos;
  const bool value_is_state = name_of_state && wording.find("{state}") != std::string_view::npos;
  return printable(fmt::format(
      fmt::runtime(wording), fmt::arg("message", label(from.message)), fmt::arg("other", label(from.other)),
      fmt::arg("key", label(from.key)), fmt::arg("group", group_label(from.group)), fmt::arg("value", from.value),
      fmt::arg("time", rounded_text(duration{from.value})), fmt::arg("length", rounded_text(duration{from.value})),
      fmt::arg("state", value_is_state ? name_of_state(from.value) : ""),
      fmt::arg("node", value_is_node ? label(to_id<node_id>(from.value)) : "")));
}

}  // namespace outboxlab::sim
