#include "drill/protocols/mysql/database.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>

#include "files/input/spelling.hpp"

namespace outboxlab::drill::mysql {

using servers::mysql::connection;
using servers::mysql::row;
using servers::mysql::rows;

// A virtual clock would soon pass the usual limit for an idle connection.
connection logged_database::connect() const {
  connection made(login_);
  made.run("SET SESSION lock_wait_timeout = 1, innodb_lock_wait_timeout = 1, wait_timeout = 31536000");
  return made;
}

std::string logged_database::name_of(const located& table) {
  const std::string wanted = boost::trim_copy_if(table.text, boost::is_any_of("`"));
  const rows all = connection_.run(
      "SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = database() ORDER BY 1");
  auto found = std::ranges::find_if(all, [&](const row& each) { return each[0] == wanted; });
  if (found == all.end()) {
    found = std::ranges::find_if(all, [&](const row& each) { return boost::iequals(each[0], wanted); });
  }
  if (found == all.end()) {
    throw input_error(
        table.where,
        files::unknown("table", table.text,
                       files::names_of(all, [](const row& each) { return std::string_view(each[0]); })) +
            (all.empty() ? "; the database has no tables, so give an `init` or a `setup` that makes them" : ""));
  }
  if (found->at(1) == "VIEW") {
    throw input_error(table.where,
                      wanted + " is a view, and the database's log shows only tables; name the one that is written");
  }
  return found->front();
}

observed_table logged_database::find(const located& table) {
  const std::string name = name_of(table);
  // InnoDB does not log the rows that a foreign key changes.
  const rows cascades = connection_.run(fmt::format(R"(
      SELECT 1 FROM information_schema.referential_constraints WHERE constraint_schema = database() AND table_name = {}
        AND (delete_rule IN ('CASCADE', 'SET NULL') OR update_rule IN ('CASCADE', 'SET NULL')))",
                                                    connection_.literal(name)));
  return {connection::identifier(name), {name}, cascades.empty()};
}

std::vector<std::string> logged_database::rows_of(const observed_table& table) {
  std::vector<std::string> texts;
  std::ranges::transform(connection_.run("SELECT * FROM " + table.name), std::back_inserter(texts),
                         [](const row& each) { return boost::join(each, " "); });
  return texts;
}

table_contents logged_database::contents_of(const located& table) {
  const std::string name = name_of(table);
  table_contents contents;
  std::vector<std::string> literals;
  for (const row& each : connection_.run(fmt::format(R"(
      SELECT column_name, extra LIKE '%auto_increment%' OR data_type IN ('date', 'datetime', 'timestamp', 'time')
               OR lower(column_default) RLIKE '(nextval|now|timestamp|uuid|uuid_short|rand)[(]',
             data_type RLIKE 'binary|blob|^bit$'
      FROM information_schema.columns WHERE table_schema = database() AND table_name = {} ORDER BY ordinal_position)",
                                                     connection_.literal(name)))) {
    contents.columns.push_back({each[0], each[1] == "1"});
    const std::string column = connection::identifier(each[0]);
    literals.push_back(each[2] == "1" ? "quote(hex(" + column + "))" : "quote(" + column + ")");
  }
  contents.rows =
      connection_.run(fmt::format("SELECT {} FROM {}", fmt::join(literals, ", "), connection::identifier(name)));
  return contents;
}

void logged_database::advance_sequences() {
  for (const row& each : connection_.run(R"(
      SELECT table_name, table_type = 'SEQUENCE', coalesce(auto_increment, 1) + 1000 FROM information_schema.tables
      WHERE table_schema = database() AND (table_type = 'SEQUENCE' OR table_name IN (
        SELECT table_name FROM information_schema.columns
        WHERE table_schema = database() AND extra LIKE '%auto_increment%' AND data_type <> 'tinyint')))")) {
    const std::string name = connection::identifier(each[0]);
    if (each[1] == "1") {
      connection_.run(
          fmt::format("DO setval({}, {})", name, connection_.run("SELECT nextval(" + name + ") + 1000")[0][0]));
    } else {
      connection_.run(fmt::format("ALTER TABLE {} AUTO_INCREMENT = {}", name, each[2]));
    }
  }
}

std::optional<query_rows> logged_database::ask(const located& query) try {
  return connection_.run(query.text);
} catch (const servers::mysql::refusal& failed) {
  constexpr unsigned lock_timeout = 1205;
  if (failed.code == lock_timeout) {
    return std::nullopt;
  }
  throw input_error(query.where, fmt::format("the query fails: {}", failed.what()));
}

// The statements make one transaction, as they do on other servers.
void logged_database::execute(const std::string& sql) const {
  connection own(login_);
  own.run("BEGIN");
  own.run(sql);
  own.run("COMMIT");
  log_.note_growth();
}

}  // namespace outboxlab::drill::mysql
