#pragma once

#include "drill/protocols/parts.hpp"
#include "servers/postgres/plain_connection.hpp"

namespace outboxlab::drill::postgres {

using namespace servers::postgres;

/// A name means what it means in SQL. Failing that, it may be in any case, and in any one schema. Throws `input_error`
/// if there is no such table.
observed_table find_table(plain_connection& database, const located& name);

/// Makes the log show all of a table, in the lab's own copy of the database: it sets it LOGGED, with REPLICA IDENTITY
/// FULL. It does without the second if a program holds a lock, and throws `input_error` if the first fails.
void log_in_full(plain_connection& database, const located& name);

}  // namespace outboxlab::drill::postgres
