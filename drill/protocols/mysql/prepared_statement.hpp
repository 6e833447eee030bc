#pragma once

#include <map>

#include "drill/protocols/mysql/packets.hpp"

namespace outboxlab::drill::mysql {

/// What the codec must remember about a prepared statement, as a client sends each part only once.
struct prepared_statement {
  /// Reads the parameters of a COM_STMT_EXECUTE. If `owes_types` is set, it adds their types to the payload.
  std::vector<std::string> execute(std::string& payload);

  std::string text;
  std::size_t parameters = 0;
  /// Two bytes for each parameter.
  std::string types = {};
  /// Whether the server has missed the latest types, because the lab has replaced the command that held them.
  bool owes_types = false;
  /// The parameters that have been sent ahead of the next execution, by their position.
  std::map<std::size_t, std::string> long_data = {};
  /// The types of the columns of the latest result, for a cursor.
  std::vector<std::uint8_t> column_types = {};
};

}  // namespace outboxlab::drill::mysql
