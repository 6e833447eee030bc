#pragma once

#include <libpq-fe.h>

#include <memory>
#include <stdexcept>

#include "servers/postgres/query.hpp"

namespace outboxlab::servers::postgres {

struct statement_error : std::runtime_error {
  using runtime_error::runtime_error;
};

/// A blocking connection, outside any run's timing, that takes SQL as a person would type it.
class plain_connection {
 public:
  /// To another database of the same server, if one is named. Throws `input_error`.
  explicit plain_connection(const std::string& address, const std::string& database = "");

  /// One statement or several. Returns the rows of the last. Throws `statement_error`.
  rows run(const std::string& sql);
  /// The text as an SQL constant.
  [[nodiscard]] std::string literal(const std::string& text) const;

  [[nodiscard]] std::string host() const { return PQhost(connection_.get()); }
  [[nodiscard]] std::string port() const { return PQport(connection_.get()); }
  [[nodiscard]] std::string user() const { return PQuser(connection_.get()); }
  [[nodiscard]] std::string password() const { return PQpass(connection_.get()); }
  [[nodiscard]] PGconn* handle() const { return connection_.get(); }

 private:
  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_;
};

std::string first_line(const std::string& text);
rows rows_of(const PGresult* result);

}  // namespace outboxlab::servers::postgres
