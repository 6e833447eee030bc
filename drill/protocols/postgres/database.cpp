#include "drill/protocols/postgres/database.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/asio/local/stream_protocol.hpp>

#include "drill/protocols/postgres/codec.hpp"
#include "drill/protocols/postgres/decoded_log.hpp"
#include "servers/process/addresses.hpp"

namespace outboxlab::drill::postgres {

void logged_database::start_log(bool is_temporary) {
  slot_ = servers::unique_name();
  connection_.run(
      fmt::format("SELECT pg_create_logical_replication_slot('{}', 'test_decoding', {})", slot_, is_temporary));
}

std::vector<logged_change> logged_database::read_log() {
  const rows lines = connection_.run(fmt::format(R"(
      SELECT data, CASE WHEN data LIKE 'COMMIT%' THEN extract(epoch FROM clock_timestamp() - substring(data FROM '\(at (.*)\)')::timestamptz) END,
             lsn - '0/0'
      FROM pg_logical_slot_get_changes('{}', NULL, NULL, 'include-timestamp', 'on', 'skip-empty-xacts', 'on'))",
                                                 slot_));
  const moment now = time_.now();
  std::vector<logged_change> changes;
  std::size_t committed = 0;
  for (const row& each : lines) {
    if (std::optional<logged_change> change = change_in(each[0])) {
      changes.push_back(*std::move(change));
    } else if (each[0].starts_with("COMMIT")) {
      const std::uint64_t position = std::stoull(each[2]);
      changes.resize(position > last_commit_ ? changes.size() : committed);
      last_commit_ = std::max(last_commit_, position);
      // Compute the time from the commit's age, so that the server's clock need not agree with the lab's.
      const auto age = std::chrono::duration_cast<sim::duration>(std::chrono::duration<double>(std::stod(each[1])));
      for (; committed < changes.size(); ++committed) {
        changes[committed].committed_at = now - age;
      }
    }
  }
  return changes;
}

// Makes a synchronous commit that writes to the log. That commit returns only when all earlier commits are on disk too.
// It writes a large object, because programs that read the log themselves never see one.
void logged_database::flush_log() {
  connection_.run("SET LOCAL synchronous_commit = local; SELECT lo_unlink(lo_create(0))");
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

table_contents logged_database::contents_of(const located& table) {
  const std::string name = find(table).name;
  table_contents contents;
  std::vector<std::string> literals;
  for (const row& each : connection_.run(fmt::format(R"sql(
      SELECT attname, attidentity <> '' OR typcategory = 'D' OR pg_get_expr(adbin, adrelid) ~* 'nextval|now\(|current_(date|time)|timestamp\(|random|uuid_gen'
      FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
      WHERE attrelid = {}::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum)sql",
                                                     connection_.literal(name)))) {
    contents.columns.push_back({each[0], each[1] == "t"});
    literals.push_back(fmt::format("quote_nullable({})", plain_connection::identifier(each[0])));
  }
  contents.rows =
      connection_.run(fmt::format("SET LOCAL lock_timeout = '5s'; SELECT {} FROM {}", fmt::join(literals, ", "), name));
  return contents;
}

void logged_database::advance_sequences() {
  connection_.run(R"(
      SELECT setval(format('%I.%I', schemaname, sequencename), coalesce(last_value, start_value) + 1000 * increment_by)
      FROM pg_sequences WHERE increment_by > 0 AND max_value - coalesce(last_value, start_value) > 2000 * increment_by)");
}

void prepare_tables(plain_connection& database, const std::vector<located>& observed) {
  files::mistakes not_yet_made;
  for (const located& each : observed) {
    not_yet_made.attempt([&] { log_in_full(database, each); });
  }
}

endpoint endpoint_of(const plain_connection& server, const std::string& user, const std::string& password,
                     const std::string& database) {
  const auto attach = [=](const program_link& link) {
    using servers::percent_encoded;
    const std::string place = fmt::format("{}:{}/{}", link.host, link.port, percent_encoded(database));
    const std::string url =
        fmt::format("postgresql://{}:{}@{}", percent_encoded(user), percent_encoded(password), place);
    return attachment{url,
                      {{"DATABASE_URL", url},
                       {"JDBC_URL", fmt::format("jdbc:postgresql://{}?user={}&password={}", place,
                                                percent_encoded(user), percent_encoded(password))},
                       {"PGHOST", link.host},
                       {"PGPORT", std::to_string(link.port)},
                       {"PGUSER", user},
                       {"PGPASSWORD", password},
                       {"PGDATABASE", database},
                       {"PGSSLMODE", "disable"}},
                      [link] { return make_codec(link.messages, link.notes, link.host); },
                      {"PGHOSTADDR", "PGSERVICE"}};
  };
  const bool is_unix_socket = server.host().starts_with('/');
  const server_address address =
      is_unix_socket ? asio::local::stream_protocol::endpoint(server.host() + "/.s.PGSQL." + server.port())
                     : address_of(server.host(), server.port());
  return {server_role::database, {address}, attach};
}

}  // namespace outboxlab::drill::postgres
