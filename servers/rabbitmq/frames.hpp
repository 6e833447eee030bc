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

/// Decodes with librabbitmq, into memory that goes with this object. The results also point into the encoded bytes.
class amqp_decoder {
 public:
  amqp_decoder() { init_amqp_pool(&pool_, 4096); }
  amqp_decoder(const amqp_decoder&) = delete;
  amqp_decoder& operator=(const amqp_decoder&) = delete;
  ~amqp_decoder() { empty_amqp_pool(&pool_); }

  /// From a method frame's payload. The id is 0 if it cannot be decoded.
  amqp_method_t method(std::string_view payload);
  /// From a content header's property flags on. None are set if they cannot be decoded.
  amqp_basic_properties_t properties(std::string_view encoded);

 private:
  amqp_pool_t pool_{};
};

template <class Method>
const Method& fields_of(const amqp_method_t& method) {
  return *static_cast<const Method*>(method.decoded);
}

/// An entry of a table, if it is there and is text.
std::optional<std::string> text_in(const amqp_table_t& table, std::string_view key);
/// The same for an integer of any width, or digits.
std::optional<std::chrono::milliseconds> milliseconds_in(const amqp_table_t& table, std::string_view key);
/// Nothing unless the text begins with digits.
std::optional<std::chrono::milliseconds> milliseconds_in(std::string_view text);

/// From the property flags on, as `amqp_decoder::properties` takes them.
std::string encoded(amqp_basic_properties_t properties);

/// The whole frame, for a method with no table.
std::string method_frame(std::uint16_t channel, amqp_method_number_t id, void* fields);

}  // namespace outboxlab::servers::rabbitmq
