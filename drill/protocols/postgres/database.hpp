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

/// Opens a worker's database. Each run starts with the contents that `setup` left.
///
/// The database and its replication slot are made only once, and a reset restores the contents. Making a slot for each
/// run would be slow: PostgreSQL first waits for all open transactions, even those of other workers' paused programs.
std::unique_ptr<database_part> open_database(const database_login& login, endpoint for_programs,
                                             const std::vector<located>& observed);

}  // namespace outboxlab::drill::postgres
