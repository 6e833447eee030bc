#include "live/wire/amqp_codec.hpp"

#include <array>

#include "live/wire/byte_reader.hpp"

namespace outboxlab::live::wire {
namespace {

/// librabbitmq recurses into nested tables with no limit, so a longer frame could overflow the stack.
constexpr std::size_t longest_decoded = std::size_t{32} * 1024;

}  // namespace

amqp_method_t amqp_decoder::method(std::string_view payload) {
  byte_reader fields(payload);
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
  std::string frame =
      big_endian(AMQP_FRAME_METHOD, 1) + big_endian(channel, 2) + big_endian(4 + length, 4) + big_endian(id, 4);
  return frame.append(encoded.data(), length) + static_cast<char>(AMQP_FRAME_END);
}

}  // namespace outboxlab::live::wire
