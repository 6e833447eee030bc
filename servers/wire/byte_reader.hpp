#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace outboxlab::servers::wire {

inline std::string big_endian(std::uint64_t value, int width) {
  std::string bytes;
  while (width-- > 0) {
    bytes += static_cast<char>(value >> (8 * width));
  }
  return bytes;
}

inline std::string little_endian(std::uint64_t value, int width) {
  std::string bytes = big_endian(value, width);
  std::ranges::reverse(bytes);
  return bytes;
}

/// Reads a frame from left to right. A read past the end gives an empty string or zero.
class byte_reader {
 public:
  explicit byte_reader(std::string_view bytes) : rest_(bytes) {}

  std::string_view bytes(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  /// Reads a big-endian number of `width` bytes.
  std::uint64_t number(std::size_t width) {
    std::uint64_t value = 0;
    for (const char each : bytes(width)) {
      value = value << 8 | static_cast<unsigned char>(each);
    }
    return value;
  }

  /// Reads a little-endian number of `width` bytes.
  std::uint64_t little_endian(std::size_t width) {
    const std::string_view taken = bytes(width);
    return byte_reader(std::string(taken.rbegin(), taken.rend())).number(width);
  }

  /// Reads a NUL-terminated string, and skips the NUL.
  std::string_view text() {
    const std::string_view taken = bytes(rest_.find('\0'));
    bytes(1);
    return taken;
  }

  /// Reads a four-byte length, and then that many bytes. The length -1 stands for NULL, which gives an empty string.
  std::string_view counted() {
    const std::uint64_t length = number(4);
    return bytes(length == 0xffff'ffff ? 0 : length);
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

}  // namespace outboxlab::servers::wire
