#pragma once

#include <toml++/toml.h>

#include "files/input/input_error.hpp"
#include "files/input/spelling.hpp"
#include "model/settings/setting.hpp"

namespace outboxlab::files {

/// One `key = value` as it was typed in a file, a preset or a `--set`. Its accessors throw `input_error`.
struct entry {
  std::string path;
  const toml::node* node;
  std::string where;

  [[nodiscard]] std::string text() const;
  /// Like `text`, but also accepts a number or a boolean.
  [[nodiscard]] std::string any_text() const;
  [[nodiscard]] const toml::table& table() const;
  [[nodiscard]] std::int64_t count(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] sim::duration length(sim::duration least, sim::duration most) const;
  [[nodiscard]] std::size_t one_of(std::string_view noun, const words& valid) const;
  /// The elements of the value if it is a list, or else the value alone.
  [[nodiscard]] std::vector<entry> items() const;
  /// The value as a list of strings. Also accepts "[a, b]" or "a,b", which is how a shell passes a list.
  [[nodiscard]] std::vector<std::string> texts() const;
  [[nodiscard]] model::value value_for(const model::setting& declared) const;

  [[nodiscard]] input_error error(const std::string& cause) const { return {where, path + " " + cause}; }
};

/// The "file:line" where a parsed TOML node was written.
std::string place_of(const toml::node& node);

/// Throws `input_error` if the text is not valid TOML.
toml::table parse_toml(std::string_view text, const std::string& file);

/// The text as a TOML string, with its quotes.
std::string toml_string(std::string_view text);

/// The entries of a table in line order, with `prefix` before each key.
std::vector<entry> entries_of(const toml::table& table, const std::string& prefix = "");

/// The entries of a table, with each subtable expanded into dotted paths. A subtable is not expanded if `whole` names
/// it. An empty subtable is not expanded either, because an empty table may switch a feature on.
std::vector<entry> flattened(const toml::table& table, const words& whole = {});

/// The entry's path without the leading "`table`.", or nothing if the entry is not in that table.
std::optional<std::string> within(const entry& given, std::string_view table);

/// Removes all entries with this path, and returns the last of them.
std::optional<entry> take(std::vector<entry>& entries, std::string_view path);

}  // namespace outboxlab::files
