#include "drill/protocols/postgres/database.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "drill/protocols/postgres/decoded_log.hpp"
#include "servers/process/addresses.hpp"

namespace outboxlab::drill::postgres {
namespace {

/// A query that lists the user's objects, each with its id and DROP statement. It skips system and extension objects.
constexpr std::string_view own_objects = R"(
  SELECT oid, format('DROP %s IF EXISTS %s CASCADE', kind, name) AS removal FROM (
    SELECT oid, relnamespace AS home, oid::regclass::text AS name,
           CASE relkind WHEN 'v' THEN 'VIEW' WHEN 'm' THEN 'MATERIALIZED VIEW' WHEN 'S' THEN 'SEQUENCE' WHEN 'i' THEN 'INDEX' ELSE 'TABLE' END AS kind
      FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'S', 'i') AND relpersistence <> 't' AND oid >= 16384
    UNION ALL SELECT oid, pronamespace, oid::regprocedure::text, 'ROUTINE' FROM pg_proc WHERE oid >= 16384
    UNION ALL SELECT oid, typnamespace, oid::regtype::text, 'TYPE' FROM pg_type WHERE typtype IN ('e', 'd') AND oid >= 16384
    UNION ALL SELECT oid, 0, format('%I ON %s', tgname, tgrelid::regclass), 'TRIGGER' FROM pg_trigger WHERE NOT tgisinternal
    UNION ALL SELECT oid, 0, quote_ident(pubname), 'PUBLICATION' FROM pg_publication
    UNION ALL SELECT oid, 0, quote_ident(extname), 'EXTENSION' FROM pg_extension
    UNION ALL SELECT oid, oid, quote_ident(nspname), 'SCHEMA' FROM pg_namespace WHERE nspname NOT LIKE 'pg\_%'
  ) AS objects
  WHERE oid >= 16384 AND home <> 'pg_toast'::regnamespace
    AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = objects.oid AND deptype IN ('e', 'i')))";

/// Copies each non-empty table to a temporary table, and returns the SQL that restores all tables and sequences. One
/// statement refills all tables, as foreign keys are checked only at the end of a statement.
std::string save_contents(plain_connection& database) {
  std::vector<std::string> tables;
  std::vector<std::string> fills;
  std::string triggers_off;
  std::string triggers_on;
  for (const row& each : database.run(R"(
      SELECT oid::regclass, oid, (SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
                                  WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '')
      FROM pg_class WHERE relkind = 'r' AND oid >= 16384 AND relpersistence <> 't'
        AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = oid AND deptype = 'e'))")) {
    tables.push_back(each[0]);
    if (!database.run("SELECT FROM ONLY " + each[0] + " LIMIT 1").empty()) {
      database.run(fmt::format("CREATE TEMPORARY TABLE saved_{} AS SELECT {} FROM ONLY {}", each[1], each[2], each[0]));
      fills.push_back(fmt::format("fill_{1} AS (INSERT INTO {0} ({2}) OVERRIDING SYSTEM VALUE TABLE saved_{1})",
                                  each[0], each[1], each[2]));
      for (const row& trigger : database.run(fmt::format(R"(
          SELECT quote_ident(tgname), CASE tgenabled WHEN 'A' THEN 'ALWAYS' ELSE '' END FROM pg_trigger
          WHERE tgrelid = {} AND NOT tgisinternal AND tgenabled IN ('O', 'A'))",
                                                         each[1]))) {
        triggers_off += fmt::format("ALTER TABLE {} DISABLE TRIGGER {};", each[0], trigger[0]);
        triggers_on += fmt::format("ALTER TABLE {} ENABLE {} TRIGGER {};", each[0], trigger[1], trigger[0]);
      }
    }
  }
  std::string restore = tables.empty() ? "SELECT;" : fmt::format("TRUNCATE {} CASCADE;", fmt::join(tables, ", "));
  if (!fills.empty()) {
    restore += fmt::format("{} WITH {} SELECT; SET CONSTRAINTS ALL IMMEDIATE; {}", triggers_off, fmt::join(fills, ", "),
                           triggers_on);
  }
  for (const row& each : database.run(R"(
      SELECT format('SELECT setval(%L, %s, %L);', format('%I.%I', schemaname, sequencename), coalesce(last_value, start_value), last_value IS NOT NULL)
      FROM pg_sequences)")) {
    restore += each[0];
  }
  return restore;
}

class logged_database final : public database_part {
 public:
  logged_database(database_login login, endpoint for_programs, const std::vector<located>& observed);

  void reset() override;
  endpoint open_endpoint() override { return endpoint_; }
  std::vector<logged_change> read_log() override;
  void flush_log() override;
  observed_table find(const located& table) override { return find_table(connection_, table); }
  observed_table observe(const located& table) override;
  std::vector<std::string> rows_of(const observed_table& table) override;
  std::optional<query_rows> ask(const located& query) override;
  void execute(const std::string& sql) const override {
    login_.connect().run("SET statement_timeout = '1min'; " + sql);
  }

 private:
  database_login login_;
  endpoint endpoint_;
  plain_connection connection_;
  std::string slot_ = servers::unique_name();
  /// The SQL that restores all tables and sequences to their contents after `setup`.
  std::string restore_;
  /// The ids of the objects that were there before any program ran, as an SQL array.
  std::string first_objects_;
};

logged_database::logged_database(database_login login, endpoint for_programs, const std::vector<located>& observed)
    : login_(std::move(login)),
      endpoint_(std::move(for_programs)),
      connection_(login_.connect()),
      restore_(save_contents(connection_)) {
  // Alter the tables now, while no program can hold a lock. Ignore a missing table, as the programs may make it later.
  files::mistakes not_yet_made;
  for (const located& each : observed) {
    not_yet_made.attempt([&] { log_in_full(connection_, each); });
  }
  first_objects_ =
      connection_.run(fmt::format("SELECT coalesce(array_agg(oid), '{{}}') FROM ({}) AS made", own_objects))
          .at(0)
          .at(0);
  connection_.run(fmt::format("SELECT pg_create_logical_replication_slot('{}', 'test_decoding', true)", slot_));
}

void logged_database::reset() {
  const std::string others =
      "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() AND usename = current_user";
  while (!connection_.run("SELECT pg_terminate_backend(pid) " + others).empty()) {
  }
  connection_.run(
      fmt::format("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = "
                  "current_database() AND slot_name <> '{}'",
                  slot_));
  std::string removals;
  for (const row& each :
       connection_.run(fmt::format("SELECT removal FROM ({}) AS made WHERE oid <> ALL ('{}') ORDER BY oid DESC",
                                   own_objects, first_objects_))) {
    removals += each[0] + ";";
  }
  connection_.run(removals + restore_);
  read_log();
}

std::vector<logged_change> logged_database::read_log() {
  const rows lines = connection_.run(fmt::format(R"(
      SELECT data, CASE WHEN data LIKE 'COMMIT%' THEN extract(epoch FROM clock_timestamp() - substring(data FROM '\(at (.*)\)')::timestamptz) END
      FROM pg_logical_slot_get_changes('{}', NULL, NULL, 'include-timestamp', 'on', 'skip-empty-xacts', 'on'))",
                                                 slot_));
  const auto now = std::chrono::steady_clock::now();
  std::vector<logged_change> changes;
  std::size_t committed = 0;
  for (const row& each : lines) {
    if (std::optional<logged_change> change = change_in(each[0])) {
      changes.push_back(*std::move(change));
    }
    for (; each[0].starts_with("COMMIT") && committed < changes.size(); ++committed) {
      // Compute the time from the commit's age, so that the server's clock need not agree with the lab's.
      changes[committed].committed_at =
          now - std::chrono::duration_cast<sim::duration>(std::chrono::duration<double>(std::stod(each[1])));
    }
  }
  return changes;
}

// Makes a synchronous commit that writes to the log. That commit returns only when all earlier commits are on disk too.
void logged_database::flush_log() {
  connection_.run("SET LOCAL synchronous_commit = local; SELECT pg_logical_emit_message(true, 'outboxlab', '')");
}

observed_table logged_database::observe(const located& table) {
  if (observed_table found = find(table); found.logs_old_rows) {
    return found;
  }
  log_in_full(connection_, table);
  return find(table);
}

std::vector<std::string> logged_database::rows_of(const observed_table& table) {
  std::vector<std::string> texts;
  for (row& each :
       connection_.run("SET LOCAL lock_timeout = '5s'; SELECT ROW(observed.*) FROM " + table.name + " AS observed")) {
    texts.push_back(std::move(each[0]));
  }
  return texts;
}

std::optional<query_rows> logged_database::ask(const located& query) try {
  return connection_.run("SET LOCAL lock_timeout = '100ms'; SET LOCAL statement_timeout = '1min'; " + query.text);
} catch (const statement_error& failed) {
  if (std::string_view(failed.what()).find("lock timeout") != std::string_view::npos) {
    return std::nullopt;
  }
  throw input_error(query.where, fmt::format("the query fails: {}", failed.what()));
}

}  // namespace

std::unique_ptr<database_part> open_database(const database_login& login, endpoint for_programs,
                                             const std::vector<located>& observed) {
  return std::make_unique<logged_database>(login, std::move(for_programs), observed);
}

}  // namespace outboxlab::drill::postgres
