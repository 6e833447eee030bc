#pragma once

#include "files/input/entry.hpp"

namespace outboxlab::files {

/// One `--set table.key=value`.
class override_flag {
 public:
  /// Parses the value as TOML, or else as a bare word. Throws `input_error`, which may show `example` as a valid flag.
  override_flag(const std::string& typed, std::string_view example);

  /// The flag as an entry, which is valid only while this object lives.
  [[nodiscard]] entry as_entry() const { return {path_, holder_.get("value"), where_}; }
  /// Writes the value into a document, and keeps the document's spelling of each key. Throws `input_error`.
  void apply_to(toml::table& document) &&;

 private:
  std::string where_;
  std::string path_;
  toml::table holder_;
};

/// The key as the table spells it, or as typed if the table lacks it.
std::string spelling_in(const toml::table& table, const std::string& typed);

}  // namespace outboxlab::files
