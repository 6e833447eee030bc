#include "drill/oracle/table_tally.hpp"

#include <fmt/format.h>

#include "sim/core/labels.hpp"

namespace outboxlab::drill {

void table_tally::refresh(observed_table table) {
  is_exact_ &= table.logs_old_rows;
  table_.logged_names.merge(table.logged_names);
}

bool table_tally::count(const logged_change& change) {
  is_exact_ &= change.is != logged_change::action::truncate;
  if (!table_.logged_names.contains(change.table)) {
    return false;
  }
  const message_set written = tokens_->tokens_in(change.new_row);
  has_unreadable_update_ |= change.lacks_value && written == 0;
  for_each_message(written, [this](sim::message_id each) { ++rows_[each]; });
  for_each_message(tokens_->tokens_in(change.old_row), [this](sim::message_id each) { --rows_[each]; });
  return true;
}

std::optional<std::string> table_tally::mismatch_with(const std::vector<std::string>& rows) const {
  if (has_unreadable_update_) {
    return fmt::format(
        "the log leaves a large value out of an UPDATE of {}, which was made too late for the lab to have it logged in "
        "full; make the table, with its partitions, in `setup`",
        table_.name);
  }
  std::map<sim::message_id, int> unseen;
  for (const std::string& row : rows) {
    for_each_message(tokens_->tokens_in(row), [&unseen](sim::message_id each) { ++unseen[each]; });
  }
  for (const auto& [message, logged] : rows_) {
    unseen[message] -= logged;
  }
  for (const auto& [message, difference] : unseen) {
    if (difference > 0 || (difference < 0 && is_exact_)) {
      return fmt::format("the table {} has {} rows with the token of {} than the database's log accounts for",
                         table_.name, difference > 0 ? "more" : "fewer", sim::labels{}.label(message));
    }
  }
  return std::nullopt;
}

}  // namespace outboxlab::drill
