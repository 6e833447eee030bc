#include "files/input/keyed_table.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>

namespace outboxlab::files {

keyed_table::keyed_table(const toml::table& table, const std::string& heading, const words& keys)
    : where_(place_of(table)) {
  const std::string prefix =
      heading.empty() ? "" : boost::trim_copy_if(heading, [](char each) { return each == '[' || each == ']'; }) + ".";
  mistakes found;
  for (entry each : entries_of(table)) {
    found.attempt([&] {
      const std::string_view key =
          keys[require_match(heading.empty() ? "key" : "key in " + heading + ":", each.path, keys, each.where)];
      each.path = prefix + std::string(key);
      if (!entries_.emplace(key, each).second) {
        throw each.error("is given twice");
      }
    });
  }
  found.raise();
}

const entry* keyed_table::operator[](std::string_view key) const {
  const auto found = entries_.find(key);
  return found != entries_.end() ? &found->second : nullptr;
}

void read_tables(const entry& list, const std::string& name, const words& keys, std::size_t most,
                 const std::function<void(const keyed_table&)>& read) {
  const std::string heading = "[[" + name + "]]";
  if (const toml::table* only = list.node->as_table()) {
    read(keyed_table(*only, heading, keys));
    return;
  }
  const toml::array* array = list.node->as_array();
  if (array == nullptr || (!array->empty() && !array->is_array_of_tables())) {
    throw list.error(fmt::format("must be a list of tables, each under [[{}]]", name));
  }
  if (array->size() > most) {
    throw list.error(fmt::format("has {} entries; the limit is {}", array->size(), most));
  }
  mistakes found;
  for (const toml::node& each : *array) {
    found.attempt([&] { read(keyed_table(*each.as_table(), heading, keys)); });
  }
  found.raise();
}

sim::message_id message_in(const entry& given) {
  if (!given.node->is_string() || !given.text().starts_with('m')) {
    return sim::to_id<sim::message_id>(given.count(1, highest_id));
  }
  const toml::value<std::string> digits(given.text().substr(1));
  return sim::to_id<sim::message_id>(entry{given.path, &digits, given.where}.count(1, highest_id));
}

}  // namespace outboxlab::files
