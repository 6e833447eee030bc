#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace outboxlab::sim {

/// Permanent: shrinking a plan never changes which message an id names. Ids start at 1.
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

}  // namespace outboxlab::sim
