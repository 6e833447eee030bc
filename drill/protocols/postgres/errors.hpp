#pragma once

#include <string>

#include "drill/protocols/postgres/sql_text.hpp"

namespace outboxlab::drill::postgres {

/// The statement at which an `error` fault would fail a call, and the statement's position in the call's bytes.
///
/// The lab replaces that statement with one that makes the server raise an error. So the transaction, the prepared
/// statements and the rest of a pipeline are left just as after a real error, whatever the driver.
struct error_site {
  enum class form : std::uint8_t {
    /// The frame is a Query, and the statement begins at `offset` in its text.
    query,
    /// The frame is an Execute of `length` bytes. For a Sync that commits, the length is 0.
    execute,
    /// The call ends with CopyDone.
    copy
  };

  form in;
  statement_role role = statement_role::work;
  std::size_t frame_offset = 0;
  std::size_t offset = 0;
  std::size_t length = 0;
  /// The number of answers that the server sends for this call before it answers this statement.
  std::size_t answers_before = 0;

  /// Whether the error should move to a later statement of the call, whose role is `later`. The best place for the
  /// error is the last statement that does work, because all earlier statements have run by then.
  [[nodiscard]] bool yields_to(statement_role later) const;
};

/// Whether an `error` fault may be injected at a statement with this role. A rollback never fails.
bool can_fail(statement_role role);

/// Changes a call's bytes so that it fails at `site`. `serial` must differ for each call of a connection.
void make_fail(std::string& call, const error_site& site, std::uint64_t serial);

/// Sets the SQLSTATE to 40001 (serialisation failure) in the ErrorResponse to a call that `make_fail` has changed.
std::string as_injected(std::string error);

}  // namespace outboxlab::drill::postgres
