#include "drill/protocols/mysql/packets.hpp"

#include <fmt/format.h>

#include <bit>

namespace outboxlab::drill::mysql {
namespace {

constexpr std::size_t largest_payload = 0xffffff;

}  // namespace

std::size_t packet_length(std::string_view bytes) {
  std::size_t length = 0;
  for (std::size_t part = largest_payload; part == largest_payload; length += header_size + part) {
    if (bytes.size() < length + header_size) {
      return 0;
    }
    part = byte_reader(bytes.substr(length)).little_endian(3);
  }
  return length;
}

std::string payload_of(std::string_view packets) {
  std::string payload;
  for (byte_reader rest(packets); !rest.rest().empty();) {
    payload += rest.bytes(rest.little_endian(header_size) & largest_payload);
  }
  return payload;
}

std::string packet(std::uint8_t sequence, std::string_view payload) {
  std::string packets;
  for (std::size_t part = largest_payload; part == largest_payload; payload.remove_prefix(part)) {
    part = std::min(payload.size(), largest_payload);
    packets.append(servers::wire::little_endian(part, 3)).append(1, static_cast<char>(sequence++));
    packets.append(payload.substr(0, part));
  }
  return packets;
}

std::uint64_t encoded_number(byte_reader& fields) {
  switch (const std::uint64_t first = fields.number(1)) {
    case 0xfb:
      return 0;
    case 0xfc:
      return fields.little_endian(2);
    case 0xfd:
      return fields.little_endian(3);
    case 0xfe:
      return fields.little_endian(8);
    default:
      return first;
  }
}

std::string_view encoded_text(byte_reader& fields) { return fields.bytes(encoded_number(fields)); }

std::string binary_value(byte_reader& fields, std::uint8_t type) {
  switch (type) {
    case 1:  // TINY
      return std::to_string(fields.little_endian(1));
    case 2:   // SHORT
    case 13:  // YEAR
      return std::to_string(fields.little_endian(2));
    case 3:  // LONG
    case 9:  // INT24
      return std::to_string(fields.little_endian(4));
    case 8:  // LONGLONG
      return std::to_string(fields.little_endian(8));
    case 4:  // FLOAT
      fields.bytes(4);
      return "";
    case 5:  // DOUBLE. A JavaScript driver sends every number as one, even an id.
      return fmt::format("{}", std::bit_cast<double>(std::uint64_t{fields.little_endian(8)}));
    case 6:  // NULL
      return "";
    case 7:   // TIMESTAMP
    case 10:  // DATE
    case 11:  // TIME
    case 12:  // DATETIME
      encoded_text(fields);
      return "";
    default:
      return std::string(encoded_text(fields));
  }
}

std::vector<std::string> row_in(std::string_view payload, const std::vector<std::uint8_t>& types, bool is_binary) {
  // A binary row begins with a zero byte and a NULL bitmap, whose first two bits are not used.
  byte_reader fields(payload.substr(is_binary && !payload.empty() ? 1 : 0));
  const std::string_view nulls = fields.bytes(is_binary ? (types.size() + 9) / 8 : 0);
  std::vector<std::string> values;
  for (const std::uint8_t type : types) {
    if (is_binary) {
      values.push_back(is_set(nulls, values.size() + 2) ? "" : binary_value(fields, type));
    } else {
      values.emplace_back(encoded_text(fields));
    }
  }
  return values;
}

bool is_set(std::string_view bitmap, std::size_t bit) {
  return bit / 8 < bitmap.size() && (static_cast<unsigned char>(bitmap[bit / 8]) >> (bit % 8) & 1U) != 0;
}

}  // namespace outboxlab::drill::mysql
