#pragma once

#include "drill/protocols/parts.hpp"
#include "servers/postgres/plain_connection.hpp"

namespace outboxlab::drill::postgres {

using namespace servers::postgres;

/// Looks up a table's name as SQL would. If that fails, it tries the name in another letter case, and then in every
/// schema. Throws `input_error` unless exactly one table matches.
observed_table find_table(plain_connection& database, const located& name);

/// Sets a table to LOGGED and REPLICA IDENTITY FULL in the lab's copy of the database, so that the log shows every
/// value. Throws `input_error` if it cannot set LOGGED. It skips REPLICA IDENTITY if a program holds a lock.
void log_in_full(plain_connection& database, const located& name);

}  // namespace outboxlab::drill::postgres
