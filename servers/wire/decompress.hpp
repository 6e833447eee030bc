#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace outboxlab::servers::wire {

/// The compression formats, numbered as in Kafka's record batches.
enum class compression : std::uint8_t { none, gzip, snappy, lz4, zstd };

/// Decompresses the bytes. Returns an empty string if they are not in that format, or would give more than 16 MiB.
std::string decompress(compression packed_with, std::string_view packed);

}  // namespace outboxlab::servers::wire
