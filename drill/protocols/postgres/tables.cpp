#include "drill/protocols/postgres/tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "drill/protocols/postgres/decoded_log.hpp"
#include "files/input/spelling.hpp"

namespace outboxlab::drill::postgres {
namespace {

std::vector<std::string> first_column(const rows& found) {
  std::vector<std::string> values;
  std::ranges::transform(found, std::back_inserter(values), [](const row& each) { return each.at(0); });
  return values;
}

/// The user's tables and views that meet a condition.
std::vector<std::string> relations_where(plain_connection& database, const std::string& condition) {
  return first_column(database.run(fmt::format(R"(
      SELECT pg_class.oid::regclass FROM pg_class JOIN pg_namespace ON relnamespace = pg_namespace.oid
      WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND pg_class.oid >= 16384 AND relpersistence <> 't' AND ({})
      ORDER BY pg_class.oid::regclass::text)",
                                               condition)));
}

std::vector<std::string> relations_named(plain_connection& database, const std::string& name) {
  const char* loosely =
      "{0} IN (relname, nspname || '.' || relname) OR lower({0}) IN (relname, nspname || '.' || relname)";
  for (const char* condition :
       {"pg_class.oid = to_regclass({0})", "pg_class.oid = to_regclass(quote_ident({0}))", loosely}) {
    try {
      std::vector<std::string> found =
          relations_where(database, fmt::format(fmt::runtime(condition), database.literal(name)));
      if (!found.empty()) {
        return found;
      }
    } catch (const statement_error& /*not_a_name_in_sql*/) {
      continue;
    }
  }
  return {};
}

std::string the_table_named(plain_connection& database, const located& name) {
  const std::vector<std::string> found = relations_named(database, name.text);
  if (found.empty()) {
    const std::vector<std::string> all = relations_where(database, "relkind IN ('r', 'p')");
    throw input_error(name.where,
                      files::unknown("table", name.text, files::words(all.begin(), all.end())) +
                          (all.empty() ? "; the database has no tables, so give a `setup` that makes them" : ""));
  }
  if (found.size() > 1) {
    throw input_error(name.where, fmt::format("\"{}\" is not on the search_path, and may be {}; give its schema",
                                              name.text, fmt::join(found, " or ")));
  }
  const std::string id = database.literal(found.front()) + "::regclass";
  if (relations_where(database, "relkind IN ('r', 'p') AND pg_class.oid = " + id).empty()) {
    const std::vector<std::string> sources =
        relations_where(database, fmt::format(R"(pg_class.oid <> {0} AND pg_class.oid IN (
        SELECT refobjid FROM pg_depend JOIN pg_rewrite ON objid = pg_rewrite.oid WHERE ev_class = {0}))",
                                              id));
    throw input_error(name.where,
                      fmt::format("{} is a view or a foreign table, and the database's log shows only its own tables; "
                                  "name the one that is written{}{}",
                                  found.front(), sources.empty() ? "" : ": ", fmt::join(sources, " or ")));
  }
  return found.front();
}

struct table_part {
  std::string logged_name;
  bool is_logged;
  bool logs_old_rows;
};

/// The table, its partitions and the tables that inherit from it, except those that cannot hold rows.
std::vector<table_part> parts_of(plain_connection& database, const std::string& table) {
  std::vector<table_part> parts;
  for (const row& each : database.run(fmt::format(R"(
      WITH RECURSIVE family (id) AS (
        SELECT {}::regclass::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = id)
      SELECT format('%I.%I', nspname, relname), relpersistence, relreplident
      FROM family JOIN pg_class ON pg_class.oid = id JOIN pg_namespace ON relnamespace = pg_namespace.oid
      WHERE relkind = 'r')",
                                                  database.literal(table)))) {
    parts.push_back({each[0], each[1] != "u", each[2] == "f"});
  }
  return parts;
}

/// Runs ALTER TABLE with a short lock timeout. Returns the error, or nullopt on success.
std::optional<std::string> alter(plain_connection& database, const std::string& change) try {
  database.run("SET LOCAL lock_timeout = '500ms'; ALTER TABLE ONLY " + change);
  return std::nullopt;
} catch (const statement_error& refusal) {
  return refusal.what();
}

}  // namespace

observed_table find_table(plain_connection& database, const located& name) {
  observed_table table{the_table_named(database, name)};
  for (const table_part& each : parts_of(database, table.name)) {
    table.logged_names.insert(short_name(each.logged_name));
    table.logs_old_rows &= each.is_logged && each.logs_old_rows;
  }
  return table;
}

void log_in_full(plain_connection& database, const located& name) {
  for (const table_part& each : parts_of(database, the_table_named(database, name))) {
    if (const auto refusal = each.is_logged ? std::nullopt : alter(database, each.logged_name + " SET LOGGED")) {
      throw input_error(name.where, fmt::format("{} is UNLOGGED, so the database's log never shows its rows, and the "
                                                "lab cannot change that: {}",
                                                each.logged_name, *refusal));
    }
    if (!each.logs_old_rows) {
      alter(database, each.logged_name + " REPLICA IDENTITY FULL");
    }
  }
}

}  // namespace outboxlab::drill::postgres
