#include "live/postgres/session.hpp"

#include <sys/socket.h>

#include <boost/algorithm/string.hpp>

#include "live/servers/addresses.hpp"
#include "scenarios/file/input_error.hpp"

namespace outboxlab::live::postgres {
namespace {

PGconn* connect_to(const std::string& address) {
  require_clear_password("--postgres", address);
  // The parser's own message would quote the address.
  PQconninfoOption* parsed = PQconninfoParse(address.c_str(), nullptr);
  PQconninfoFree(parsed);
  if (parsed == nullptr) {
    throw scenarios::input_error("--postgres", "not a URL such as postgresql://user:password@host:5432/database");
  }
  const std::array<const char*, 4> keys{"connect_timeout", "application_name", "dbname", nullptr};
  const std::array<const char*, 4> values{"5", "outboxlab", address.c_str(), nullptr};
  return PQconnectdbParams(keys.data(), values.data(), 1);
}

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

}  // namespace

session::session(const std::string& address, const std::string& schema) : connection_(connect_to(address), PQfinish) {
  if (PQstatus(connection_.get()) != CONNECTION_OK) {
    throw scenarios::input_error("--postgres", first_line(PQerrorMessage(connection_.get())));
  }
  require(PQenterPipelineMode(connection_.get()) == 1);
  run({{"SET search_path = " + schema},
       {"SET client_min_messages = error"},
       {"SET default_transaction_isolation = 'read committed'"}});
}

session::~session() { ::shutdown(PQsocket(connection_.get()), SHUT_RDWR); }

awaitable<std::optional<std::vector<rows>>> session::ask(queries statements) {
  send(statements);
  do {
    while (PQisBusy(connection_.get()) == 1) {
      co_await readable(PQsocket(connection_.get()));
      require(PQconsumeInput(connection_.get()) == 1);
    }
  } while (take_result());
  co_return deadlocked_ ? std::nullopt : std::optional(std::move(answers_));
}

rows session::run(const queries& statements) {
  send(statements);
  while (take_result()) {
  }
  return std::move(answers_.at(statements.size() - 1));
}

void session::send(const queries& statements) {
  answers_.clear();
  deadlocked_ = false;
  for (const auto& [text, arguments] : statements) {
    std::string sql = text;
    std::vector<const char*> values;
    for (const auto& [name, value] : arguments) {
      if (sql.find(":" + name) != std::string::npos) {
        values.push_back(value.c_str());
        boost::replace_all(sql, ":" + name, "$" + std::to_string(values.size()));
      }
    }
    require(PQsendQueryParams(connection_.get(), sql.c_str(), static_cast<int>(values.size()), nullptr, values.data(),
                              nullptr, nullptr, 0) == 1);
  }
  require(PQpipelineSync(connection_.get()) == 1);
}

bool session::take_result() {
  const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQgetResult(connection_.get()), PQclear);
  require(PQstatus(connection_.get()) == CONNECTION_OK);
  if (!result) {
    return true;
  }
  const ExecStatusType status = PQresultStatus(result.get());
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) {
    answers_.push_back(rows_of(result.get()));
  } else if (status == PGRES_FATAL_ERROR) {
    const char* code = PQresultErrorField(result.get(), PG_DIAG_SQLSTATE);
    deadlocked_ = code != nullptr && std::string_view(code) == "40P01";
    error_ = deadlocked_ ? "" : first_line(PQresultErrorMessage(result.get()));
  } else if (status == PGRES_PIPELINE_SYNC && !error_.empty()) {
    throw std::runtime_error("PostgreSQL: " + std::exchange(error_, {}));
  }
  return status != PGRES_PIPELINE_SYNC;
}

void session::require(bool succeeded) const {
  if (!succeeded) {
    throw std::runtime_error("PostgreSQL: " + first_line(PQerrorMessage(connection_.get())));
  }
}

}  // namespace outboxlab::live::postgres
