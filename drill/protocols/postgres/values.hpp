#pragma once

#include <vector>

#include "servers/wire/byte_reader.hpp"

// Reads the values of parameters and rows.
namespace outboxlab::drill::postgres {

using servers::wire::byte_reader;

/// Reads a count, and that many values.
inline std::vector<std::string_view> values_in(byte_reader& fields) {
  std::vector<std::string_view> values;
  for (std::uint64_t left = fields.number(2); left > 0 && !fields.rest().empty(); --left) {
    values.push_back(fields.counted());
  }
  return values;
}

/// The elements of a one-dimensional binary array. Any other value is returned as a single element.
inline std::vector<std::string_view> elements_of(std::string_view value) {
  constexpr std::size_t header = 20;
  byte_reader array(value);
  if (value.size() <= header || array.number(4) != 1) {
    return {value};
  }
  array.bytes(header - 4);
  std::vector<std::string_view> elements;
  while (!array.rest().empty()) {
    elements.push_back(array.counted());
  }
  return elements;
}

/// Whether a value is an empty array. In binary, that is 0 dimensions, 0 flags and the element type, 4 bytes each.
inline bool is_empty_array(std::string_view value) {
  return value == "{}" || (value.size() == 12 && value.find_first_not_of('\0') >= 8);
}

}  // namespace outboxlab::drill::postgres
