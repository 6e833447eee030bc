#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace outboxlab::live::drill {

/// A change to one row, by a transaction that has committed.
struct logged_change {
  enum class action : std::uint8_t { insert, update, remove, truncate };

  action is;
  /// With its schema, as SQL would quote it. Empty for a TRUNCATE, which may have several.
  std::string table;
  /// The values as text. The old ones are all there only under REPLICA IDENTITY FULL.
  std::string old_row = {};
  std::string new_row = {};
  /// Whether the new row lacks a large value, which an UPDATE has left as it was.
  bool lacks_value = false;
  std::chrono::steady_clock::time_point committed_at = {};
};

/// Reads a line of PostgreSQL's output plugin test_decoding. Nothing if it is not about a table.
std::optional<logged_change> change_in(std::string_view line);

}  // namespace outboxlab::live::drill
