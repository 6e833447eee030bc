#pragma once

#include <cstdint>
#include <string>
#include <vector>

// What the proxy reads from the text of PostgreSQL's statements.
namespace outboxlab::drill::postgres {

/// The text on one line, without comments, and with "?" for each constant, parameter, generated name or list of them.
/// It is the same for every run of a statement, whatever the values. A name is its own name.
std::string statement_name(const std::string& sql);

/// Where each statement of a text begins. There is at least one.
std::vector<std::size_t> statement_starts(const std::string& sql);

/// What a statement does to its transaction.
enum class statement_role : std::uint8_t {
  begin,
  commit,
  rollback,
  rollback_to_savepoint,
  /// Such as SET or SAVEPOINT, which a server hardly ever refuses.
  session,
  work
};

/// Of the first statement of a text.
statement_role role_of(std::string_view sql);

}  // namespace outboxlab::drill::postgres
