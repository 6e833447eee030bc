#pragma once

#include "live/postgres/session.hpp"
#include "model/families/outbox/ports/outbox.hpp"

namespace outboxlab::live::postgres {

/// The tables of one run, in their own schema. The service and the consumers share the schema. The destructor drops it.
class schema {
 public:
  /// Throws `input_error` if the server cannot be reached, or refuses.
  schema(std::string address, const design& config);
  schema(const schema&) = delete;
  schema& operator=(const schema&) = delete;
  ~schema();

  [[nodiscard]] std::unique_ptr<session> connect() const;
  /// A connection for inspecting the tables. The run's actors do not use it.
  [[nodiscard]] session& observer() { return observer_; }

  /// Converts a PostgreSQL xid to the smaller transaction id that ports use. That id counts from the schema's creation.
  [[nodiscard]] transaction_id transaction_of(const std::string& xid) const;
  [[nodiscard]] std::uint64_t xid_of(std::uint32_t transaction) const;

  /// Builds an outbox row from the columns id, payload, writer and attempts.
  [[nodiscard]] outbox_row outbox_row_of(const row& columns) const;

  /// Inserts a backlog of committed rows into the outbox.
  void fill_outbox(std::size_t rows);

  /// The facts that the tables show: committed, parked, applied, and what is pending.
  [[nodiscard]] sim::history facts();
  [[nodiscard]] std::vector<std::string> evidence(message_id about);

 private:
  std::string address_;
  std::string name_;
  /// The SQL condition that is true for a row that the relay's cursor has passed.
  std::string passed_;
  session observer_;
  std::uint64_t first_xid_ = 0;
};

}  // namespace outboxlab::live::postgres
