#pragma once

#include <functional>
#include <map>

#include "files/input/entry.hpp"

namespace outboxlab::files {

/// A TOML table that may have only the given keys. Case, "-", "_" and spaces in a key are ignored.
class keyed_table {
 public:
  /// `heading` is the table's header: "[send]", "[[inject]]", or empty for the top level. Throws `input_error`.
  keyed_table(const toml::table& table, const std::string& heading, const words& keys);

  /// The entry for this key, or null if the table does not have it.
  [[nodiscard]] const entry* operator[](std::string_view key) const;
  [[nodiscard]] const std::string& where() const { return where_; }
  [[nodiscard]] input_error error(const std::string& cause) const { return {where_, cause}; }

 private:
  std::string where_;
  std::map<std::string_view, entry> entries_;
};

/// Calls `read` for each [[name]] table, then throws all their errors together. Also accepts a single table.
void read_tables(const entry& list, const std::string& name, const words& keys, std::size_t most,
                 const std::function<void(const keyed_table&)>& read);

/// Reads a message id, written as 1 or as "m1".
sim::message_id message_in(const entry& given);

inline constexpr std::int64_t highest_id = 1'000'000;

}  // namespace outboxlab::files
