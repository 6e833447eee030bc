#include "files/input/overrides.hpp"

#include <boost/algorithm/string.hpp>

namespace outboxlab::files {

override_flag::override_flag(const std::string& typed, std::string_view example) : where_("--set " + typed) {
  const std::size_t equals = typed.find('=');
  if (equals == std::string::npos) {
    throw input_error(where_, "write table.key=value, such as " + std::string(example));
  }
  path_ = boost::trim_copy(typed.substr(0, equals));
  const std::string value = boost::trim_copy(typed.substr(equals + 1));
  try {
    holder_ = parse_toml("value = " + value, where_);
  } catch (const input_error& /*a_bare_word*/) {
    holder_ = parse_toml("value = " + toml_string(value), where_);
  }
}

void override_flag::apply_to(toml::table& document) && {
  std::vector<std::string> keys;
  boost::split(keys, path_, boost::is_any_of("."));
  if (keys.size() > 4) {
    throw input_error(where_, "no key has so many parts");
  }
  toml::table* table = &document;
  for (const std::string& each : std::span(keys).first(keys.size() - 1)) {
    // Make the empty table by parsing, so that it has a source location. An error about the table then names the flag.
    table = table->emplace(spelling_in(*table, each), parse_toml("", where_)).first->second.as_table();
    if (table == nullptr) {
      throw input_error(where_, each + " is not a table");
    }
  }
  table->insert_or_assign(spelling_in(*table, keys.back()), std::move(*holder_.get("value")));
}

std::string spelling_in(const toml::table& table, const std::string& typed) {
  for (const auto& [key, node] : table) {
    if (match(typed, {key.str()})) {
      return std::string(key.str());
    }
  }
  return typed;
}

}  // namespace outboxlab::files
