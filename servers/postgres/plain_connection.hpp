#pragma once

#include <libpq-fe.h>

#include <memory>
#include <stdexcept>

#include "servers/postgres/query.hpp"

namespace outboxlab::servers::postgres {

struct statement_error : std::runtime_error {
  using runtime_error::runtime_error;
};

/// A blocking connection that runs SQL text without parameters. Its calls are not part of any run's timing.
class plain_connection {
 public:
  /// Connects to `address`. If `database` is given, it replaces the database in the address. Throws `input_error`.
  explicit plain_connection(const std::string& address, const std::string& database = "");

  /// Runs one statement or several, and returns the rows of the last. Throws `statement_error`.
  rows run(const std::string& sql);
  /// Quotes and escapes the text as an SQL string literal.
  [[nodiscard]] std::string literal(const std::string& text) const;
  /// Quotes the text as an SQL name.
  static std::string identifier(const std::string& text);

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
