#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace outboxlab::sim {

/// Identifies a message, counting from 1. Ids are stable: shrinking a plan never changes which message an id names.
enum class message_id : std::uint32_t { none = 0 };

enum class key_id : std::uint32_t {};

/// A position in the model's list of nodes.
enum class node_id : std::uint16_t {};

template <class Id>
  requires std::is_enum_v<Id>
constexpr std::size_t number(Id id) {
  return static_cast<std::size_t>(id);
}

template <class Id, class Number>
constexpr Id to_id(Number value) {
  return static_cast<Id>(value);
}

/// A request may lead to messages that no plan lists. Such a message has a derived id: the request's id in these low
/// bits, and a serial number above them. That keeps the id stable, and lets a search find the message's request.
inline constexpr int request_id_bits = 20;

constexpr message_id derived_id(message_id request, std::size_t serial) {
  return to_id<message_id>(number(request) | serial << request_id_bits);
}

/// The serial number of a derived id, or 0 if the id is not derived.
constexpr std::size_t serial_of(message_id id) { return number(id) >> request_id_bits; }

constexpr message_id request_of(message_id id) {
  return to_id<message_id>(number(id) & ((std::size_t{1} << request_id_bits) - 1));
}

}  // namespace outboxlab::sim
