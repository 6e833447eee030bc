#pragma once

#include "drill/protocols/postgres/database.hpp"

namespace outboxlab::drill::postgres {

/// Opens a worker's database on a server that all workers share. Each run starts with the contents that `setup` left.
///
/// The database and its replication slot are made only once, and a reset restores the contents. Making a slot for each
/// run would be slow: PostgreSQL first waits for all open transactions, even those of other workers' paused programs.
std::unique_ptr<server_part> open_restored_database(const database_login& login, const worker_clock& time,
                                                    const std::vector<located>& observed);

}  // namespace outboxlab::drill::postgres
