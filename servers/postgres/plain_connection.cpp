#include "servers/postgres/plain_connection.hpp"

#include <array>
#include <boost/algorithm/string/replace.hpp>

#include "files/input/input_error.hpp"
#include "servers/process/addresses.hpp"

namespace outboxlab::servers::postgres {
namespace {

PGconn* connect_to(const std::string& address, const std::string& database) {
  require_clear_password("--postgres", address);
  // Check the address first, as libpq's own error message would quote it, including any password.
  PQconninfoOption* parsed = PQconninfoParse(address.c_str(), nullptr);
  PQconninfoFree(parsed);
  if (parsed == nullptr) {
    throw files::input_error("--postgres", "not a URL such as postgresql://user:password@host:5432/database");
  }
  const std::array<const char*, 5> keys{"connect_timeout", "application_name", "dbname", "dbname", nullptr};
  const std::array<const char*, 5> values{"5", "outboxlab", address.c_str(), database.c_str(), nullptr};
  return PQconnectdbParams(keys.data(), values.data(), 1);
}

}  // namespace

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

rows rows_of(const PGresult* result) {
  rows found(static_cast<std::size_t>(PQntuples(result)));
  for (int index = 0; index < PQntuples(result); ++index) {
    for (int column = 0; column < PQnfields(result); ++column) {
      found[static_cast<std::size_t>(index)].emplace_back(PQgetvalue(result, index, column));
    }
  }
  return found;
}

plain_connection::plain_connection(const std::string& address, const std::string& database)
    : connection_(connect_to(address, database), PQfinish) {
  if (PQstatus(connection_.get()) != CONNECTION_OK) {
    throw files::input_error("--postgres", first_line(PQerrorMessage(connection_.get())));
  }
  PQsetNoticeProcessor(
      connection_.get(), [](void* /*context*/, const char* /*notice*/) {}, nullptr);
}

rows plain_connection::run(const std::string& sql) {
  const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQexec(connection_.get(), sql.c_str()), PQclear);
  if (const ExecStatusType status = PQresultStatus(result.get());
      status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
    const std::string cause = first_line(PQerrorMessage(connection_.get()));
    PQclear(PQexec(connection_.get(), "ROLLBACK"));
    throw statement_error(cause);
  }
  return rows_of(result.get());
}

std::string plain_connection::literal(const std::string& text) const {
  const std::unique_ptr<char, decltype(&PQfreemem)> quoted(PQescapeLiteral(connection_.get(), text.data(), text.size()),
                                                           PQfreemem);
  return quoted ? quoted.get() : "NULL";
}

std::string plain_connection::identifier(const std::string& text) {
  return "\"" + boost::replace_all_copy(text, "\"", "\"\"") + "\"";
}

}  // namespace outboxlab::servers::postgres
