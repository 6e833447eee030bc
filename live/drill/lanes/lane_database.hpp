#pragma once

#include <chrono>

#include "live/drill/file/drill_file.hpp"
#include "live/postgres/plain_connection.hpp"

namespace outboxlab::live::drill {

/// One row written by a transaction that has committed.
struct logged_write {
  /// With its schema, as SQL would quote it.
  std::string table;
  /// The new row, as text.
  std::string row;
  std::chrono::steady_clock::time_point committed_at;
};

/// One lane's database, which run after run finds as `setup` left it, and its log.
///
/// Making a slot waits for the open transactions of every database, paused ones included. So the slot, and with it the
/// database, is made once, and the database is put back in place and never copied anew.
class lane_database {
 public:
  explicit lane_database(postgres::plain_connection connection);

  /// Drops what the programs have made, and gives the tables and sequences their first contents again.
  void reset();
  /// What has been committed since the last call or reset, in order.
  std::vector<logged_write> read_log();
  /// The names under which the log shows a table and its partitions. Throws `input_error` if it has no such table.
  std::vector<std::string> logged_names_of(const located& table);
  /// Runs the user's query. Nothing if it has waited too long for a lock. Throws `input_error` if it is wrong.
  std::optional<postgres::rows> ask(const located& query);

 private:
  postgres::plain_connection connection_;
  std::string slot_;
  std::string restore_;
  /// The ids of the objects that were there before any program ran, as an SQL array.
  std::string first_objects_;
};

}  // namespace outboxlab::live::drill
