#include "drill/protocols/mysql/reply_reader.hpp"

namespace outboxlab::drill::mysql {
namespace {

constexpr std::uint64_t more_results = 0x08;
constexpr std::uint64_t cursor_exists = 0x40;

/// A row may begin with the same byte as the packet that ends the rows, but only if it has a value of 16 MiB.
bool ends_rows(std::string_view payload) { return payload.starts_with('\xfe') && payload.size() < 0xffffff; }

}  // namespace

reply_reader::reply_reader(form expected, bool omits_eof, std::vector<std::uint8_t> types)
    : column_types(std::move(types)),
      form_(expected),
      omits_eof_(omits_eof),
      next_(expected == form::binary_rows || expected == form::list ? step::rows : step::result) {}

std::optional<std::vector<std::string>> reply_reader::take(std::string_view payload) {
  asks_for_file = false;
  if (payload.starts_with('\xff')) {
    is_error = true;
    next_ = step::done;
  } else if (next_ == step::result) {
    begin_result(payload);
  } else if (next_ == step::definitions) {
    next_ = --left_ == 0 ? step::done : next_;
  } else if (next_ == step::columns) {
    // A column's definition ends with its type, its flags, its decimals and a filler.
    column_types.push_back(payload.size() >= 6 ? static_cast<std::uint8_t>(payload[payload.size() - 6]) : 0);
    if (--left_ == 0) {
      next_ = omits_eof_ ? step::rows : step::end_of_columns;
    }
  } else if (next_ == step::end_of_columns) {
    end_result(payload);
    next_ = (*status & cursor_exists) != 0 ? step::done : step::rows;
  } else if (ends_rows(payload)) {
    end_result(payload);
  } else if (form_ != form::list) {
    has_rows = true;
    return row_in(payload, column_types, form_ != form::text_results);
  }
  return std::nullopt;
}

void reply_reader::begin_result(std::string_view payload) {
  byte_reader fields(payload);
  if (form_ == form::prepared) {
    fields.bytes(1);
    statement_id = fields.little_endian(4);
    const std::uint64_t columns = fields.little_endian(2);
    parameters = fields.little_endian(2);
    const std::uint64_t eof = omits_eof_ ? 0 : 1;
    left_ = (columns > 0 ? columns + eof : 0) + (parameters > 0 ? parameters + eof : 0);
    next_ = left_ > 0 ? step::definitions : step::done;
  } else if (payload.empty() || payload.front() == '\0') {
    end_result(payload);
  } else if (form_ == form::single) {
    next_ = step::done;
  } else if (payload.front() == '\xfb') {
    asks_for_file = true;
  } else {
    column_types.clear();
    left_ = encoded_number(fields);
    next_ = step::columns;
  }
}

void reply_reader::end_result(std::string_view payload) {
  byte_reader fields(payload);
  if (fields.number(1) == 0 || omits_eof_) {  // OK
    has_changed_rows |= encoded_number(fields) > 0;
    encoded_number(fields);
  } else {  // EOF
    fields.bytes(2);
  }
  status = fields.little_endian(2);
  next_ = (*status & more_results) != 0 ? step::result : step::done;
}

}  // namespace outboxlab::drill::mysql
