#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace outboxlab::live::wire {

/// As Kafka numbers them.
enum class codec : std::uint8_t { none, gzip, snappy, lz4, zstd };

/// Empty if the bytes are not of that codec, or would give more than 16 MB.
std::string decompress(codec packed_with, std::string_view packed);

}  // namespace outboxlab::live::wire
