#pragma once

#include "live/postgres/session.hpp"
#include "model/families/outbox/ports/outbox.hpp"

namespace outboxlab::live::postgres {

/// The tables of one run, in a schema of their own that goes with this object. The service and the consumers share it.
class schema {
 public:
  /// Throws `input_error` if the server cannot be reached, or refuses.
  schema(std::string address, const design& config);
  schema(const schema&) = delete;
  schema& operator=(const schema&) = delete;
  ~schema();

  [[nodiscard]] std::unique_ptr<session> connect() const;
  /// For looking on, outside the run.
  [[nodiscard]] session& observer() { return observer_; }

  /// The ports' transaction ids count from the making of the schema, as the server's would not fit them.
  [[nodiscard]] transaction_id transaction_of(const std::string& xid) const;
  [[nodiscard]] std::uint64_t xid_of(std::uint32_t transaction) const;

  /// From the columns id, payload, writer and attempts.
  [[nodiscard]] outbox_row outbox_row_of(const row& columns) const;

  /// A backlog of committed rows.
  void fill_outbox(std::size_t rows);

  /// The facts that the tables show: committed, parked, applied, and what is pending.
  [[nodiscard]] sim::history facts();
  [[nodiscard]] std::vector<std::string> evidence(message_id about);

 private:
  std::string address_;
  std::string name_;
  /// The condition under which the relay's position has passed a row.
  std::string passed_;
  session observer_;
  std::uint64_t first_xid_ = 0;
};

}  // namespace outboxlab::live::postgres
