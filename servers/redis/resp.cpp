#include "servers/redis/resp.hpp"

#include <charconv>

namespace outboxlab::servers::redis {
namespace {

bool is_one_of(char type, std::string_view types) { return types.find(type) != std::string_view::npos; }

std::size_t parse_nested(std::string_view bytes, value* into, int depth);

/// Parses `count` values, which begin at `used`. Returns the position after them, as `parse` does.
// NOLINTNEXTLINE(misc-no-recursion)
std::size_t parse_items(std::string_view bytes, std::size_t used, std::size_t count, value* into, int depth) {
  for (; count > 0; --count) {
    const std::size_t length =
        parse_nested(bytes.substr(used), into != nullptr ? &into->items.emplace_back() : nullptr, depth + 1);
    if (length == 0 || length == not_resp) {
      return length;
    }
    used += length;
  }
  return used;
}

// NOLINTNEXTLINE(misc-no-recursion)
std::size_t parse_nested(std::string_view bytes, value* into, int depth) {
  constexpr int deepest = 64;
  if (depth > deepest || (!bytes.empty() && !is_one_of(bytes.front(), "+-:_#,($!=*~>%|"))) {
    return not_resp;
  }
  const std::size_t end_of_line = bytes.find("\r\n");
  if (end_of_line == std::string_view::npos) {
    return 0;
  }
  const char type = bytes.front();
  const std::string_view line = bytes.substr(1, end_of_line - 1);
  const std::size_t used = end_of_line + 2;
  const auto give = [into](char given_type, std::string_view text, std::size_t length) {
    if (into != nullptr) {
      *into = {given_type, std::string(text)};
    }
    return length;
  };
  if (is_one_of(type, "+-:_#,(") || line == "-1") {
    return is_one_of(type, "$*") ? give('_', "", used) : give(type, line, used);
  }
  std::uint32_t count = 0;
  if (std::from_chars(line.data(), line.data() + line.size(), count).ec != std::errc()) {
    return not_resp;
  }
  if (is_one_of(type, "$!=")) {
    return bytes.size() < used + count + 2 ? 0 : give(type, bytes.substr(used, count), used + count + 2);
  }
  give(type, "", used);
  // Attributes are a map that comes before the value that it describes.
  const std::size_t items = std::size_t{count} * (is_one_of(type, "%|") ? 2 : 1) + (type == '|' ? 1 : 0);
  const std::size_t length = parse_items(bytes, used, items, into, depth);
  if (type == '|' && into != nullptr && !into->items.empty()) {
    *into = value(std::move(into->items.back()));
  }
  return length;
}

}  // namespace

const value& value::at(std::size_t index) const {
  static const value null;
  return index < items.size() ? items[index] : null;
}

const value& value::field(std::string_view key) const {
  std::size_t index = 0;
  while (index < items.size() && items[index].text != key) {
    index += 2;
  }
  return at(index + 1);
}

std::size_t parse(std::string_view bytes, value* into) { return parse_nested(bytes, into, 0); }

std::string encoded(const std::vector<std::string>& command) {
  std::string bytes = "*" + std::to_string(command.size()) + "\r\n";
  for (const std::string& each : command) {
    bytes.append("$").append(std::to_string(each.size())).append("\r\n").append(each).append("\r\n");
  }
  return bytes;
}

}  // namespace outboxlab::servers::redis
