#pragma once

#include <istream>

#include "drill/protocols/parts.hpp"

namespace outboxlab::drill::mysql {

/// A committed change in the binary log.
struct listed_change {
  /// Empty if the change may be to any database.
  std::string database;
  logged_change change;
  /// The position in the log's file at which its transaction ends.
  std::uint64_t end = 0;
};

/// Reads what `mysqlbinlog --verbose` prints.
class log_listing {
 public:
  explicit log_listing(bool is_of_mariadb) : is_of_mariadb_(is_of_mariadb) {}

  /// Returns the changes of the transactions that have ended in the text.
  std::vector<listed_change> read(std::istream& text);

  /// The position in the log's file at which the next text must begin: the end of the last whole transaction.
  std::uint64_t position = 0;

 private:
  bool is_of_mariadb_;
  /// The changes of XA transactions that are prepared, by the transaction's name.
  std::map<std::string, std::vector<listed_change>> prepared_;
};

}  // namespace outboxlab::drill::mysql
