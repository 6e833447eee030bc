#pragma once

#include <libpq-fe.h>

#include <memory>
#include <optional>

#include "live/runtime/waiting.hpp"
#include "servers/postgres/plain_connection.hpp"
#include "servers/postgres/query.hpp"

namespace outboxlab::live::postgres {

/// One libpq connection. Statements that are sent together take one round trip and, outside BEGIN, form one
/// transaction. The session closes its socket without telling the server, as a killed process does.
class session {
 public:
  /// Throws `input_error` if the server cannot be reached.
  session(const std::string& address, const std::string& schema);
  session(const session&) = delete;
  session& operator=(const session&) = delete;
  ~session();

  /// Returns the rows of each statement, or nothing if the server aborted them to end a deadlock. Other errors throw.
  awaitable<std::optional<std::vector<rows>>> ask(queries statements);

  /// Runs the statements, and blocks until they finish. Returns the rows of the last statement.
  rows run(const queries& statements);

 private:
  void send(const queries& statements);
  /// Reads one result. Returns false once all results have been read.
  bool take_result();
  void require(bool succeeded) const;

  plain_connection connection_;
  std::vector<rows> answers_;
  bool deadlocked_ = false;
  std::string error_;
};

}  // namespace outboxlab::live::postgres
