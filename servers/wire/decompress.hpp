#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace outboxlab::servers::wire {

/// As Kafka numbers them.
enum class compression : std::uint8_t { none, gzip, snappy, lz4, zstd };

/// Empty if the bytes are not of that compression, or would give more than 16 MB.
std::string decompress(compression packed_with, std::string_view packed);

}  // namespace outboxlab::servers::wire
