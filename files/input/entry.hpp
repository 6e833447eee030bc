#pragma once

#include <toml++/toml.h>

#include "files/input/input_error.hpp"
#include "files/input/spelling.hpp"
#include "model/settings/setting.hpp"

namespace outboxlab::files {

/// One `key = value` as it was typed, in a file, a preset or a `--set`. Its readers throw `input_error`.
struct entry {
  std::string path;
  const toml::node* node;
  std::string where;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] const toml::table& table() const;
  [[nodiscard]] std::int64_t count(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] sim::duration length(sim::duration least, sim::duration most) const;
  [[nodiscard]] std::size_t one_of(std::string_view noun, const words& valid) const;
  /// The elements of a list; or else this one value.
  [[nodiscard]] std::vector<entry> items() const;
  /// The same as text, also where a shell has left a list as "[a, b]" or "a,b".
  [[nodiscard]] std::vector<std::string> texts() const;
  [[nodiscard]] model::value value_for(const model::setting& declared) const;

  [[nodiscard]] input_error error(const std::string& cause) const { return {where, path + " " + cause}; }
};

/// "file:line" of something that the parser has read.
std::string place_of(const toml::node& node);

/// Throws `input_error`.
toml::table parse_toml(std::string_view text, const std::string& file);

/// The text as a TOML string, with its quotes.
std::string toml_string(std::string_view text);

/// The keys of a table, in the order of their lines, with `prefix` before each.
std::vector<entry> entries_of(const toml::table& table, const std::string& prefix = "");

/// The same, but the keys inside a table come under their dotted paths, unless it is one of `whole`. An empty table is
/// listed itself, as it may switch a feature on.
std::vector<entry> flattened(const toml::table& table, const words& whole = {});

/// The rest of the entry's path, if it lies in the table.
std::optional<std::string> within(const entry& given, std::string_view table);

/// Removes the entries for a path, and returns the last.
std::optional<entry> take(std::vector<entry>& entries, std::string_view path);

}  // namespace outboxlab::files
