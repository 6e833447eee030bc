#pragma once

#include <amqp.h>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace outboxlab::servers::rabbitmq {

struct amqp_message {
  std::string exchange;
  std::string routing_key;
  /// The properties, as a content header encodes them.
  std::string properties;
  std::string body;
};

inline std::string string_of(amqp_bytes_t bytes) { return {static_cast<const char*>(bytes.bytes), bytes.len}; }

inline amqp_bytes_t bytes_of(std::string_view text) { return {text.size(), const_cast<char*>(text.data())}; }

/// Decodes frames with librabbitmq. The results point into this object and into the encoded bytes, so keep both alive.
class amqp_decoder {
 public:
  amqp_decoder() { init_amqp_pool(&pool_, 4096); }
  amqp_decoder(const amqp_decoder&) = delete;
  amqp_decoder& operator=(const amqp_decoder&) = delete;
  ~amqp_decoder() { empty_amqp_pool(&pool_); }

  /// Decodes a method frame's payload. The result's id is 0 if the payload cannot be decoded.
  amqp_method_t method(std::string_view payload);
  /// Decodes a content header, starting at its property flags. If decoding fails, the result has no properties.
  amqp_basic_properties_t properties(std::string_view encoded);

 private:
  amqp_pool_t pool_{};
};

template <class Method>
const Method& fields_of(const amqp_method_t& method) {
  return *static_cast<const Method*>(method.decoded);
}

/// The text under `key` in a table; nullopt if the entry is missing or is not text.
std::optional<std::string> text_in(const amqp_table_t& table, std::string_view key);
/// The milliseconds under `key` in a table, given as an integer of any width or as digits; otherwise nullopt.
std::optional<std::chrono::milliseconds> milliseconds_in(const amqp_table_t& table, std::string_view key);
/// Parses a number of milliseconds. Returns nullopt unless the text begins with digits.
std::optional<std::chrono::milliseconds> milliseconds_in(std::string_view text);

/// Encodes properties, starting at the property flags. It is the reverse of `amqp_decoder::properties`.
std::string encoded(amqp_basic_properties_t properties);

/// Encodes a whole method frame. The method must have no table field.
std::string method_frame(std::uint16_t channel, amqp_method_number_t id, void* fields);

}  // namespace outboxlab::servers::rabbitmq
