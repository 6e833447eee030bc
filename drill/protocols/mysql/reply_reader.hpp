#pragma once

#include "drill/protocols/mysql/packets.hpp"

namespace outboxlab::drill::mysql {

/// Follows the packets of the reply to one command, to find its rows and its end.
class reply_reader {
 public:
  enum class form : std::uint8_t {
    /// One packet, such as OK.
    single,
    /// For each statement: OK, or columns and rows.
    text_results,
    binary_results,
    /// A statement's id, its parameters and its columns.
    prepared,
    /// More rows of a cursor.
    binary_rows,
    /// Packets that only an EOF ends.
    list
  };

  /// `types` are those of a cursor's columns.
  reply_reader(form expected, bool omits_eof, std::vector<std::uint8_t> types = {});

  /// Takes the reply's next packet. If that is a row, it returns the row's values.
  std::optional<std::vector<std::string>> take(std::string_view payload);

  [[nodiscard]] bool is_done() const { return next_ == step::done; }

  bool is_error = false;
  bool has_rows = false;
  bool has_changed_rows = false;
  /// Whether the last packet has asked the client for the file of a LOAD DATA LOCAL.
  bool asks_for_file = false;
  /// The server's latest status flags, if the reply has had any.
  std::optional<std::uint64_t> status;
  std::vector<std::uint8_t> column_types;
  /// For `form::prepared`.
  std::uint64_t statement_id = 0;
  std::size_t parameters = 0;

 private:
  enum class step : std::uint8_t { result, definitions, columns, end_of_columns, rows, done };

  void begin_result(std::string_view payload);
  void end_result(std::string_view payload);

  form form_;
  bool omits_eof_;
  step next_;
  /// How many packets of the current step are still to come.
  std::uint64_t left_ = 0;
};

}  // namespace outboxlab::drill::mysql
