#pragma once

#include <functional>
#include <map>

#include "files/input/entry.hpp"

namespace outboxlab::files {

/// A table whose keys are checked, and may be spelt in any of the usual ways.
class keyed_table {
 public:
  /// `heading` is as a file writes it: "[send]", "[[inject]]", or nothing for the top level. Throws `input_error`.
  keyed_table(const toml::table& table, const std::string& heading, const words& keys);

  /// Null if it is not given.
  [[nodiscard]] const entry* operator[](std::string_view key) const;
  [[nodiscard]] const std::string& where() const { return where_; }
  [[nodiscard]] input_error error(const std::string& cause) const { return {where_, cause}; }

 private:
  std::string where_;
  std::map<std::string_view, entry> entries_;
};

/// Reads each table under [[name]], and throws the mistakes of all. One table in place of a list of them will do.
void read_tables(const entry& list, const std::string& name, const words& keys, std::size_t most,
                 const std::function<void(const keyed_table&)>& read);

/// 1, or "m1" as stories write it.
sim::message_id message_in(const entry& given);

inline constexpr std::int64_t highest_id = 1'000'000;

}  // namespace outboxlab::files
