#include "drill/protocols/postgres/decoded_log.hpp"

#include <map>

namespace outboxlab::drill::postgres {
namespace {

/// A row's values, by column name.
using logged_row = std::map<std::string_view, std::string_view>;

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool is_there = text.starts_with(prefix);
  text.remove_prefix(is_there ? prefix.size() : 0);
  return is_there;
}

/// Removes and returns the text up to the first `end` outside quotes. A doubled quote needs no special case.
std::string_view take_until(std::string_view& text, std::string_view end, char quote) {
  std::size_t length = 0;
  for (bool is_quoted = false; length < text.size() && (is_quoted || !text.substr(length).starts_with(end)); ++length) {
    is_quoted = is_quoted != (text[length] == quote);
  }
  const std::string_view taken = text.substr(0, length);
  text.remove_prefix(std::min(text.size(), length + end.size()));
  return taken;
}

/// Removes one row from the text, and returns it. Columns have the form name[type]:value, separated by spaces.
logged_row take_row(std::string_view& text) {
  logged_row row;
  while (!text.empty() && !take_prefix(text, "new-tuple: ") && !take_prefix(text, "(no-tuple-data)")) {
    const std::string_view name = take_until(text, "[", '"');
    take_until(text, "]:", '"');
    row[name] = take_until(text, " ", '\'');
  }
  return row;
}

std::string text_of(const logged_row& row) {
  std::string text;
  for (const auto& [name, value] : row) {
    text.append(value).append(" ");
  }
  return text;
}

}  // namespace

std::string short_name(std::string_view qualified) {
  take_prefix(qualified, "public.");
  return std::string(qualified);
}

std::optional<logged_change> change_in(std::string_view line) {
  using enum logged_change::action;
  if (!take_prefix(line, "table ")) {
    return std::nullopt;
  }
  const std::string table = short_name(take_until(line, ": ", '"'));
  if (take_prefix(line, "INSERT: ")) {
    return logged_change{insert, table, "", text_of(take_row(line))};
  }
  if (take_prefix(line, "DELETE: ")) {
    return logged_change{remove, table, text_of(take_row(line))};
  }
  if (!take_prefix(line, "UPDATE: ")) {
    return logged_change{truncate, ""};
  }
  const logged_row before = take_prefix(line, "old-key: ") ? take_row(line) : logged_row();
  logged_row after = take_row(line);
  logged_change change{update, table, text_of(before)};
  for (auto& [name, value] : after) {
    if (value == "unchanged-toast-datum") {
      const auto known = before.find(name);
      change.lacks_value |= known == before.end();
      value = known != before.end() ? known->second : "";
    }
  }
  change.new_row = text_of(after);
  return change;
}

}  // namespace outboxlab::drill::postgres
