#include "servers/wire/decompress.hpp"

#include <lz4frame.h>
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include <array>
#include <memory>
#include <span>

#include "servers/wire/byte_reader.hpp"

namespace outboxlab::servers::wire {
namespace {

constexpr std::size_t most_unpacked = std::size_t{16} << 20;

// Each `from_` function returns the number of bytes that it has written to `out`, or 0 if it has failed.

std::size_t from_gzip(std::string_view packed, std::span<char> out) {
  constexpr int with_gzip_header = 16 + MAX_WBITS;
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data())),
                  .avail_in = static_cast<uInt>(packed.size()),
                  .next_out = reinterpret_cast<Bytef*>(out.data()),
                  .avail_out = static_cast<uInt>(out.size())};
  const bool whole = inflateInit2(&stream, with_gzip_header) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
  inflateEnd(&stream);
  return whole ? stream.total_out : 0;
}

/// Reads both forms of Snappy. Java clients send a header and length-prefixed blocks; others send one bare block.
std::size_t from_snappy(std::string_view packed, std::span<char> out) {
  const bool has_blocks = packed.starts_with("\x82SNAPPY");
  byte_reader blocks(packed);
  blocks.bytes(has_blocks ? 16 : 0);
  std::size_t written = 0;
  while (!blocks.rest().empty()) {
    const std::string_view block = has_blocks ? blocks.counted() : blocks.bytes(packed.size());
    std::size_t size = 0;
    if (!snappy::GetUncompressedLength(block.data(), block.size(), &size) || size > out.size() - written ||
        !snappy::RawUncompress(block.data(), block.size(), out.subspan(written).data())) {
      return 0;
    }
    written += size;
  }
  return written;
}

std::size_t from_lz4(std::string_view packed, std::span<char> out) {
  LZ4F_dctx* context = nullptr;
  std::size_t read = packed.size();
  std::size_t written = out.size();
  const bool whole = LZ4F_createDecompressionContext(&context, LZ4F_VERSION) == 0 &&
                     LZ4F_decompress(context, out.data(), &written, packed.data(), &read, nullptr) == 0;
  LZ4F_freeDecompressionContext(context);
  return whole ? written : 0;
}

std::size_t from_zstd(std::string_view packed, std::span<char> out) {
  const std::size_t written = ZSTD_decompress(out.data(), out.size(), packed.data(), packed.size());
  return ZSTD_isError(written) == 0 ? written : 0;
}

}  // namespace

std::string decompress(compression packed_with, std::string_view packed) {
  if (packed_with == compression::none) {
    return std::string(packed);
  }
  // The buffer is not zeroed, so its unused pages cost nothing.
  const auto space = std::make_unique_for_overwrite<std::array<char, most_unpacked>>();
  const std::array unpackers{from_gzip, from_snappy, from_lz4, from_zstd};
  const auto index = static_cast<std::size_t>(packed_with) - 1;
  return {space->data(), index < unpackers.size() ? unpackers.at(index)(packed, *space) : 0};
}

}  // namespace outboxlab::servers::wire
