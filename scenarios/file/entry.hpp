#pragma once

#include <toml++/toml.h>

#include "model/settings/setting.hpp"
#include "scenarios/file/input_error.hpp"
#include "scenarios/file/spelling.hpp"

namespace outboxlab::scenarios {

/// One `key = value` as it was typed, in a file, a preset or a `--set`. Its readers throw `input_error`.
struct entry {
  std::string path;
  const toml::node* node;
  std::string where;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::int64_t count(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] sim::duration length(sim::duration least, sim::duration most) const;
  [[nodiscard]] std::size_t one_of(std::string_view noun, const words& valid) const;
  /// The elements of a list; or else this one value.
  [[nodiscard]] std::vector<entry> items() const;
  [[nodiscard]] model::value value_for(const model::setting& declared) const;

  [[nodiscard]] input_error error(const std::string& cause) const { return {where, path + " " + cause}; }
};

/// "file:line" of something that the parser has read.
std::string place_of(const toml::node& node);

/// Throws `input_error`.
toml::table parse_toml(std::string_view text, const std::string& file);

/// The keys of a table, in the order of their lines, with `prefix` before each.
std::vector<entry> entries_of(const toml::table& table, const std::string& prefix = "");

}  // namespace outboxlab::scenarios
