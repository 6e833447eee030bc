#include "live/postgres/session.hpp"

#include <sys/socket.h>

#include <boost/algorithm/string.hpp>

namespace outboxlab::live::postgres {

session::session(const std::string& address, const std::string& schema) : connection_(address) {
  require(PQenterPipelineMode(connection_.handle()) == 1);
  run({{"SET search_path = " + schema},
       {"SET client_min_messages = error"},
       {"SET default_transaction_isolation = 'read committed'"}});
}

session::~session() { ::shutdown(PQsocket(connection_.handle()), SHUT_RDWR); }

awaitable<std::optional<std::vector<rows>>> session::ask(queries statements) {
  send(statements);
  do {
    while (PQisBusy(connection_.handle()) == 1) {
      co_await readable(PQsocket(connection_.handle()));
      require(PQconsumeInput(connection_.handle()) == 1);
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
    require(PQsendQueryParams(connection_.handle(), sql.c_str(), static_cast<int>(values.size()), nullptr,
                              values.data(), nullptr, nullptr, 0) == 1);
  }
  require(PQpipelineSync(connection_.handle()) == 1);
}

bool session::take_result() {
  const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQgetResult(connection_.handle()), PQclear);
  require(PQstatus(connection_.handle()) == CONNECTION_OK);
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
    throw std::runtime_error("PostgreSQL: " + first_line(PQerrorMessage(connection_.handle())));
  }
}

}  // namespace outboxlab::live::postgres
