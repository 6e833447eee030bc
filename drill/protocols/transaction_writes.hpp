#pragma once

#include "drill/proxy/codec.hpp"

namespace outboxlab::drill {

/// The tables that a statement inserts into, updates or deletes from.
std::vector<std::string> tables_written_by(std::string_view sql);

/// Collects the tables that one connection's transaction writes, so that its COMMIT can be named by what it commits.
/// Two different transactions of a program are then two points.
class transaction_writes {
 public:
  /// Takes the next request of the connection. Sets its `commits`, and renames it if it is a plain COMMIT.
  void note(call& request, bool ends_transaction, bool is_rollback);
  void clear() { *this = {}; }

 private:
  std::vector<std::string> tables_;
  std::vector<std::string> statements_;
};

}  // namespace outboxlab::drill
