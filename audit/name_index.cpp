#include "audit/name_index.hpp"

#include <algorithm>
#include <cctype>

namespace outboxlab::audit {
namespace {

/// The length of the UUID at the start of the text, or 0. The UUID may have braces, and may lack any of its hyphens.
std::size_t length_of_uuid(std::string_view text) {
  const bool has_braces = text.starts_with('{');
  std::size_t length = has_braces ? 1 : 0;
  for (const std::size_t digits : {8U, 4U, 4U, 4U, 12U}) {
    length += digits != 8 && text.substr(length).starts_with('-') ? 1U : 0U;
    const std::string_view group = text.substr(length, digits);
    if (group.size() < digits ||
        !std::ranges::all_of(group, [](unsigned char each) { return std::isxdigit(each) != 0; })) {
      return 0;
    }
    length += digits;
  }
  if (has_braces) {
    return text.substr(length).starts_with('}') ? length + 1 : 0;
  }
  return length;
}

/// The name, with each UUID in it written as 32 lowercase hex digits.
std::string with_plain_uuids(std::string_view name) {
  constexpr std::size_t shortest_uuid = 32;
  std::string plain;
  while (name.size() >= shortest_uuid) {
    const std::size_t length = length_of_uuid(name);
    for (const char each : name.substr(0, length)) {
      if (std::isxdigit(each) != 0) {
        plain += static_cast<char>(std::tolower(each));
      }
    }
    plain += name.substr(0, length == 0 ? 1 : 0);
    name.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return plain += name;
}

}  // namespace

std::size_t name_index::by_name::operator()(std::uint32_t one) const {
  return std::hash<std::string>()(with_plain_uuids((*names)[one]));
}

bool name_index::by_name::operator()(std::uint32_t one, std::uint32_t other) const {
  return (*names)[one] == (*names)[other] || with_plain_uuids((*names)[one]) == with_plain_uuids((*names)[other]);
}

}  // namespace outboxlab::audit
