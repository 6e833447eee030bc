#pragma once

#include <optional>
#include <vector>

#include "servers/wire/byte_reader.hpp"

// The packets of MySQL's client/server protocol, and the values in them.
namespace outboxlab::drill::mysql {

using servers::wire::byte_reader;

/// A packet's header holds the payload's length in three bytes, and then a sequence number.
inline constexpr std::size_t header_size = 4;

/// The length of the packet at the start of `bytes`, or 0 if it is not yet known. A payload of 16 MiB or more goes on
/// in further packets, which count as part of the first.
std::size_t packet_length(std::string_view bytes);
std::string payload_of(std::string_view packets);
std::string packet(std::uint8_t sequence, std::string_view payload);

/// Reads a length-encoded integer, or a string with such a length. NULL gives 0, or an empty string.
std::uint64_t encoded_number(byte_reader& fields);
std::string_view encoded_text(byte_reader& fields);

/// Reads a value of the binary protocol. An integer is given in digits, and a time or a float as an empty string.
std::string binary_value(byte_reader& fields, std::uint8_t type);

/// The values of one row, given the type of each column.
std::vector<std::string> row_in(std::string_view payload, const std::vector<std::uint8_t>& types, bool is_binary);

/// Whether a bit of a NULL bitmap is set.
bool is_set(std::string_view bitmap, std::size_t bit);

}  // namespace outboxlab::drill::mysql
