#include "drill/config/tables.hpp"

#include "drill/protocols/registry.hpp"

namespace outboxlab::drill {

const toml::table& table_or_none(const entry* given) {
  static const toml::table none;
  return given != nullptr ? given->table() : none;
}

std::map<std::string, std::string> texts_in(const entry* given) {
  std::map<std::string, std::string> texts;
  for (const entry& each : files::entries_of(table_or_none(given))) {
    texts[each.path] = each.any_text();
  }
  return texts;
}

bool is_plain_name(const std::string& name) {
  return !name.empty() && name.size() <= 40 && std::ranges::all_of(name, [](unsigned char each) {
    return std::isalnum(each) != 0 || each == '-' || each == '_';
  });
}

words with_keys_of_protocols(words keys, std::string_view protocol::*added) {
  for (const protocol* each : protocols()) {
    if (!(each->*added).empty() && std::ranges::count(keys, each->*added) == 0) {
      keys.push_back(each->*added);
    }
  }
  return keys;
}

}  // namespace outboxlab::drill
