#include "sim/core/labels.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace outboxlab::sim {

std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, ' ');
  return text;
}

std::string labels::label(message_id id) const {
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
  return printable(fmt::format(
      fmt::runtime(wording), fmt::arg("message", label(from.message)), fmt::arg("other", label(from.other)),
      fmt::arg("key", label(from.key)), fmt::arg("group", group_label(from.group)), fmt::arg("value", from.value),
      fmt::arg("time", rounded_text(duration{from.value})), fmt::arg("length", rounded_text(duration{from.value})),
      fmt::arg("node", value_is_node ? label(to_id<node_id>(from.value)) : "")));
}

}  // namespace outboxlab::sim
