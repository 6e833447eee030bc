#pragma once

#include <map>

#include "drill/protocols/parts.hpp"
#include "drill/tracking/tracker.hpp"
#include "sim/core/ids.hpp"

namespace outboxlab::drill {

/// How many rows of an observed table should hold each token, by the log. Checked against the table at the end of a
/// run, it shows whether the log has missed a write.
class table_tally {
 public:
  /// The tokens must outlive it.
  table_tally(observed_table table, const token_book& tokens)
      : table_(std::move(table)), tokens_(&tokens), is_exact_(table_.logs_old_rows) {}

  [[nodiscard]] const observed_table& table() const { return table_; }
  /// Takes the table as it is now, with any partitions that have been made since.
  void refresh(observed_table table);

  /// Returns false if the change is to another table.
  bool count(const logged_change& change);

  /// How the table's rows differ from what the log has shown, if they do.
  [[nodiscard]] std::optional<std::string> mismatch_with(const std::vector<std::string>& rows) const;

 private:
  observed_table table_;
  const token_book* tokens_;
  /// Otherwise rows may have gone unseen, and the counts are only upper bounds.
  bool is_exact_;
  bool has_unreadable_update_ = false;
  std::map<sim::message_id, int> rows_;
};

}  // namespace outboxlab::drill
