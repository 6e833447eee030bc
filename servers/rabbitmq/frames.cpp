#include "servers/rabbitmq/frames.hpp"

#include <array>
#include <charconv>
#include <span>

#include "servers/wire/byte_reader.hpp"

namespace outboxlab::servers::rabbitmq {
namespace {

/// The size limit for decoding. librabbitmq recurses into nested tables, so a longer frame could overflow the stack.
constexpr std::size_t longest_decoded = std::size_t{32} * 1024;

const amqp_field_value_t* value_in(const amqp_table_t& table, std::string_view key) {
  for (const amqp_table_entry_t& each : std::span(table.entries, static_cast<std::size_t>(table.num_entries))) {
    if (string_of(each.key) == key) {
      return &each.value;
    }
  }
  return nullptr;
}

std::string digits_of(const amqp_field_value_t& field) {
  switch (field.kind) {
    case AMQP_FIELD_KIND_I8:
    case AMQP_FIELD_KIND_U8:
      return std::to_string(field.value.u8);
    case AMQP_FIELD_KIND_I16:
    case AMQP_FIELD_KIND_U16:
      return std::to_string(field.value.u16);
    case AMQP_FIELD_KIND_I32:
    case AMQP_FIELD_KIND_U32:
      return std::to_string(field.value.u32);
    case AMQP_FIELD_KIND_I64:
    case AMQP_FIELD_KIND_U64:
      return std::to_string(field.value.u64);
    default:
      return field.kind == AMQP_FIELD_KIND_UTF8 ? string_of(field.value.bytes) : "";
  }
}

}  // namespace

std::optional<std::string> text_in(const amqp_table_t& table, std::string_view key) {
  const amqp_field_value_t* found = value_in(table, key);
  const bool is_text =
      found != nullptr && (found->kind == AMQP_FIELD_KIND_UTF8 || found->kind == AMQP_FIELD_KIND_BYTES);
  return is_text ? std::optional(string_of(found->value.bytes)) : std::nullopt;
}

std::optional<std::chrono::milliseconds> milliseconds_in(const amqp_table_t& table, std::string_view key) {
  const amqp_field_value_t* found = value_in(table, key);
  return found != nullptr ? milliseconds_in(digits_of(*found)) : std::nullopt;
}

std::optional<std::chrono::milliseconds> milliseconds_in(std::string_view text) {
  // If the number is too large, `count` keeps this value, which is 49 days.
  std::uint32_t count = UINT32_MAX;
  const bool is_number =
      std::from_chars(text.data(), text.data() + text.size(), count).ec != std::errc::invalid_argument;
  return is_number ? std::optional(std::chrono::milliseconds(count)) : std::nullopt;
}

amqp_method_t amqp_decoder::method(std::string_view payload) {
  wire::byte_reader fields(payload);
  amqp_method_t found{static_cast<amqp_method_number_t>(fields.number(4)), nullptr};
  const bool decoded = payload.size() <= longest_decoded &&
                       amqp_decode_method(found.id, &pool_, bytes_of(fields.rest()), &found.decoded) == 0;
  return decoded ? found : amqp_method_t{};
}

amqp_basic_properties_t amqp_decoder::properties(std::string_view encoded) {
  void* found = nullptr;
  const bool decoded = encoded.size() <= longest_decoded &&
                       amqp_decode_properties(AMQP_BASIC_CLASS, &pool_, bytes_of(encoded), &found) == 0;
  return decoded ? *static_cast<amqp_basic_properties_t*>(found) : amqp_basic_properties_t{};
}

std::string encoded(amqp_basic_properties_t properties) {
  std::string bytes(longest_decoded, '\0');
  bytes.resize(
      static_cast<std::size_t>(std::max(0, amqp_encode_properties(AMQP_BASIC_CLASS, &properties, bytes_of(bytes)))));
  return bytes;
}

std::string method_frame(std::uint16_t channel, amqp_method_number_t id, void* fields) {
  std::array<char, 1024> encoded{};
  const auto length =
      static_cast<std::size_t>(std::max(0, amqp_encode_method(id, fields, {encoded.size(), encoded.data()})));
  std::string frame = wire::big_endian(AMQP_FRAME_METHOD, 1) + wire::big_endian(channel, 2) +
                      wire::big_endian(4 + length, 4) + wire::big_endian(id, 4);
  return frame.append(encoded.data(), length) + static_cast<char>(AMQP_FRAME_END);
}

}  // namespace outboxlab::servers::rabbitmq
