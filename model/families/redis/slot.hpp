#pragma once

#include <cstdint>
#include <string_view>

namespace outboxlab::model::redis {

using slot = std::uint16_t;
inline constexpr std::size_t slot_count = 16384;

/// The hash slot of a key, as CLUSTER KEYSLOT computes it.
slot slot_of(std::string_view key);

}  // namespace outboxlab::model::redis
