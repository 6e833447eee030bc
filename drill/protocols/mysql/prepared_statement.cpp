#include "drill/protocols/mysql/prepared_statement.hpp"

#include <utility>

namespace outboxlab::drill::mysql {

std::vector<std::string> prepared_statement::execute(std::string& payload) {
  byte_reader fields(payload);
  fields.bytes(10);  // The command, the statement's id, the cursor's type and the number of iterations.
  const std::string_view nulls = fields.bytes((parameters + 7) / 8);
  const std::size_t flag_at = payload.size() - fields.rest().size();
  const bool has_types = fields.number(1) != 0;
  types = has_types ? fields.bytes(2 * parameters) : types;

  std::vector<std::string> values;
  for (std::size_t index = 0; 2 * index < types.size(); ++index) {
    if (const auto sent_ahead = long_data.find(index); sent_ahead != long_data.end()) {
      values.push_back(std::move(sent_ahead->second));
    } else {
      values.push_back(is_set(nulls, index) ? "" : binary_value(fields, static_cast<std::uint8_t>(types[2 * index])));
    }
  }
  long_data.clear();
  if (std::exchange(owes_types, false) && !has_types && parameters > 0) {
    payload.replace(flag_at, 1, '\1' + types);
  }
  return values;
}

}  // namespace outboxlab::drill::mysql
