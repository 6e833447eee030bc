#pragma once

#include <map>

#include "drill/protocols/parts.hpp"
#include "drill/tracking/token_tracker.hpp"
#include "sim/core/ids.hpp"

namespace outboxlab::drill {

/// Uses the log to count how many rows of an observed table should hold each token. At the end of a run, a difference
/// between these counts and the table shows that the log has missed a write.
class table_tally {
 public:
  /// The tokens must outlive the tally.
  table_tally(observed_table table, const token_book& tokens)
      : table_(std::move(table)), tokens_(&tokens), is_exact_(table_.logs_old_rows) {}

  [[nodiscard]] const observed_table& table() const { return table_; }
  /// Adds the partitions that have been made since the table was last looked up.
  void refresh(observed_table table);

  /// Applies a change to the counts. Returns false if the change is to another table.
  bool count(const logged_change& change);

  /// Describes how the table's rows differ from the counts; nullopt if they agree.
  [[nodiscard]] std::optional<std::string> mismatch_with(const std::vector<std::string>& rows) const;

 private:
  observed_table table_;
  const token_book* tokens_;
  /// False if the log may have missed the removal of a row. The counts are then only upper bounds.
  bool is_exact_;
  bool has_unreadable_update_ = false;
  std::map<sim::message_id, int> rows_;
};

}  // namespace outboxlab::drill
