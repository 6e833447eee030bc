#pragma once

#include <libpq-fe.h>

#include <memory>
#include <optional>

#include "live/runtime/waiting.hpp"
#include "servers/postgres/plain_connection.hpp"
#include "servers/postgres/query.hpp"

namespace outboxlab::live::postgres {

/// One libpq connection. Statements sent together take one round trip and, outside BEGIN, make one transaction.
/// It closes as a killed process does, with no goodbye.
class session {
 public:
  /// Throws `input_error` if the server cannot be reached.
  session(const std::string& address, const std::string& schema);
  session(const session&) = delete;
  session& operator=(const session&) = delete;
  ~session();

  /// The rows of each statement, or nothing if the server ended a deadlock with it. Any other error throws.
  awaitable<std::optional<std::vector<rows>>> ask(queries statements);

  /// Blocks. Returns the rows of the last statement.
  rows run(const queries& statements);

 private:
  void send(const queries& statements);
  /// Takes one result; false after the last.
  bool take_result();
  void require(bool succeeded) const;

  plain_connection connection_;
  std::vector<rows> answers_;
  bool deadlocked_ = false;
  std::string error_;
};

}  // namespace outboxlab::live::postgres
