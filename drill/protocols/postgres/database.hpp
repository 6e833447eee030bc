#pragma once

#include "drill/protocols/postgres/tables.hpp"

namespace outboxlab::drill::postgres {

/// Where a database is, and how the lab logs in to it.
struct database_login {
  /// The server's URL or connection string.
  std::string server;
  std::string database;

  [[nodiscard]] plain_connection connect() const { return plain_connection(server, database); }
};

/// Opens a worker's database. Each run finds it as `setup` left it.
///
/// Making a replication slot waits for the open transactions of every database, even those of paused programs. So the
/// slot and the database are made once, and a reset puts the contents back.
std::unique_ptr<database_part> open_database(const database_login& login, endpoint for_programs,
                                             const std::vector<located>& observed);

}  // namespace outboxlab::drill::postgres
