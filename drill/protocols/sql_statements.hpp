#pragma once

#include "drill/tracking/tracker.hpp"

// What the codecs know about the text of SQL statements, whatever the database server.
namespace outboxlab::drill {

/// Takes a statement that has "?" for each constant, and no comments. Returns its name: one line, with "?" also for
/// each generated name, and for each list of constants.
std::string name_of_shape(std::string name);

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

}  // namespace outboxlab::drill
