#pragma once

#include <set>

#include "drill/config/drill_file.hpp"
#include "servers/postgres/plain_connection.hpp"

namespace outboxlab::live::drill {

/// A table that [observe] names.
struct observed_table {
  /// As SQL takes it.
  std::string name;
  /// The names under which the log shows it, and its partitions or heirs.
  std::set<std::string> logged_names = {};
  /// Whether the log gives the whole old row of every UPDATE and DELETE in all of those.
  bool logs_old_rows = true;
};

/// A name means what it means in SQL. Failing that, it may be in any case, and in any one schema. Throws `input_error`
/// if there is no such table.
observed_table find_table(postgres::plain_connection& database, const located& name);

/// Makes the log show all of a table, in the lab's own copy of the database: it sets it LOGGED, with REPLICA IDENTITY
/// FULL. It does without the second if a program holds a lock, and throws `input_error` if the first fails.
void log_in_full(postgres::plain_connection& database, const located& name);

}  // namespace outboxlab::live::drill
