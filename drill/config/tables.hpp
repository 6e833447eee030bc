#pragma once

#include "drill/config/drill_file.hpp"
#include "files/input/keyed_table.hpp"

// The readers of a drill file's tables. `top` is the whole file. Each function throws `input_error`.
namespace outboxlab::drill {

using files::entry;
using files::keyed_table;
using files::names_of;
using files::words;

/// Reads [servers], or chooses the default servers if the file has no such table.
void read_servers(const keyed_table& top, drill_file& file);
void read_programs(const keyed_table& top, drill_file& file);
/// Reads [observe] and [[invariant]]. The servers must have been read.
void read_observations(const keyed_table& top, drill_file& file);
/// Reads [send]. The programs and the observations must have been read.
void read_workload(const keyed_table& top, drill_file& file);
/// Reads [faults].
void read_bounds(const keyed_table& top, drill_file& file);
/// Reads [[request]] and [[inject]]. All other tables must have been read.
void read_script(const keyed_table& top, drill_file& file);

inline located located_in(const entry* given) {
  return given != nullptr ? located{given->text(), given->where} : located{};
}

/// The entry's table, or an empty table if there is no entry.
const toml::table& table_or_none(const entry* given);

/// Reads a table of strings. Numbers and booleans are converted to text.
std::map<std::string, std::string> texts_in(const entry* given);

/// Whether a name can stand in a file name, a variable and a host name.
bool is_plain_name(const std::string& name);

/// Returns `keys`, plus the key that each protocol adds. `added` selects the member of `protocol` that holds the key.
words with_keys_of_protocols(words keys, std::string_view protocol::*added);

}  // namespace outboxlab::drill
