#include "drill/protocols/postgres/restored_database.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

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

class restored_database final : public server_part {
 public:
  restored_database(const database_login& login, const worker_clock& time, const std::vector<located>& observed)
      : name_(login.database), database_(login, time), restore_(save_contents(connection_)) {
    prepare_tables(connection_, observed);
    first_objects_ =
        connection_.run(fmt::format("SELECT coalesce(array_agg(oid), '{{}}') FROM ({}) AS made", own_objects))
            .at(0)
            .at(0);
    database_.start_log(true);
  }

  void reset() override;
  endpoint open_endpoint() override {
    return endpoint_of(connection_, connection_.user(), connection_.password(), name_);
  }
  std::vector<observed_database*> databases() override { return {&database_}; }

 private:
  std::string name_;
  logged_database database_;
  plain_connection& connection_ = database_.connection();
  /// The SQL that restores all tables and sequences to their contents after `setup`.
  std::string restore_;
  /// The ids of the objects that were there before any program ran, as an SQL array.
  std::string first_objects_;
};

void restored_database::reset() {
  const std::string others =
      "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() AND usename = current_user";
  while (!connection_.run("SELECT pg_terminate_backend(pid) " + others).empty()) {
  }
  connection_.run(
      fmt::format("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = "
                  "current_database() AND slot_name <> '{}'",
                  database_.slot()));
  std::string removals;
  for (const row& each :
       connection_.run(fmt::format("SELECT removal FROM ({}) AS made WHERE oid <> ALL ('{}') ORDER BY oid DESC",
                                   own_objects, first_objects_))) {
    removals += each[0] + ";";
  }
  connection_.run(removals + restore_);
  database_.read_log();
}

}  // namespace

std::unique_ptr<server_part> open_restored_database(const database_login& login, const worker_clock& time,
                                                    const std::vector<located>& observed) {
  return std::make_unique<restored_database>(login, time, observed);
}

}  // namespace outboxlab::drill::postgres
