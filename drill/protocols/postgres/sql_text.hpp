#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "drill/protocols/sql_statements.hpp"

// Functions that the proxy uses to analyse the text of SQL statements.
namespace outboxlab::drill::postgres {

/// Normalises a statement: one line, no comments, and "?" for each constant, parameter, generated name or list of them.
/// The result does not depend on the statement's values, and normalising it again changes nothing.
std::string statement_name(const std::string& sql);

/// The offset at which each statement of a text begins. There is always at least one offset.
std::vector<std::size_t> statement_starts(const std::string& sql);

}  // namespace outboxlab::drill::postgres
