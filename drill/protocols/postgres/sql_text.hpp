#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "drill/tracking/tracker.hpp"

// Functions that the proxy uses to analyse the text of SQL statements.
namespace outboxlab::drill::postgres {

/// Normalises a statement: one line, no comments, and "?" for each constant, parameter, generated name or list of them.
/// The result does not depend on the statement's values, and normalising it again changes nothing.
std::string statement_name(const std::string& sql);

/// The offset at which each statement of a text begins. There is always at least one offset.
std::vector<std::size_t> statement_starts(const std::string& sql);

/// What a statement does to its transaction.
enum class statement_role : std::uint8_t {
  begin,
  commit,
  rollback,
  rollback_to_savepoint,
  /// A statement such as SET or SAVEPOINT, which a server hardly ever refuses.
  session,
  work
};

/// The role of the first statement in a text.
statement_role role_of(std::string_view sql);

/// Whether a text may write, only reads, or leaves the application's data alone, as a driver's look at the catalog
/// does.
call_kind kind_of(std::string_view sql);

}  // namespace outboxlab::drill::postgres
