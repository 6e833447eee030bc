#pragma once

#include "drill/protocols/postgres/decoded_log.hpp"
#include "drill/protocols/postgres/tables.hpp"

namespace outboxlab::live::drill {

/// One lane's database, which run after run finds as `setup` left it, and its log.
///
/// Making a slot waits for the open transactions of every database, paused ones included. So the slot, and with it the
/// database, is made once, and the database is put back in place and never copied anew.
class lane_database {
 public:
  lane_database(postgres::plain_connection connection, const observing& observed);

  /// Drops what the programs have made, and gives the tables and sequences their first contents again.
  void reset();
  /// What has been committed since the last call or reset, in order.
  std::vector<logged_change> read_log();
  /// The log shows a commit only once it is on disk, which takes a while under `synchronous_commit = off`.
  void flush_log();
  /// See `find_table`, and `log_in_full`, which the first of these calls too.
  observed_table observe(const located& table);
  observed_table find(const located& table) { return find_table(connection_, table); }
  /// Each as text. Throws `statement_error`.
  std::vector<std::string> rows_of(const observed_table& table);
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
