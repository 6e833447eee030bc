#include "drill/protocols/mysql/handshake.hpp"

#include "drill/protocols/mysql/packets.hpp"

namespace outboxlab::drill::mysql {
namespace {

constexpr std::uint64_t tls = 1U << 11;
constexpr std::uint64_t deprecate_eof = 1U << 24;
/// COMPRESS, OPTIONAL_RESULTSET_METADATA, ZSTD_COMPRESSION_ALGORITHM and QUERY_ATTRIBUTES.
constexpr std::uint64_t unfollowed = 1U << 5 | 1U << 25 | 1U << 26 | 1U << 27;
/// All of MariaDB's further capabilities but EXTENDED_METADATA, by which a driver knows a UUID or JSON column. MySQL
/// leaves these bytes zero.
constexpr std::uint64_t unfollowed_of_mariadb = ~std::uint64_t{1U << 3};

void clear_bits(std::string& packet, std::size_t at, std::size_t width, std::uint64_t bits) {
  for (std::size_t index = at; index < std::min(at + width, packet.size()); ++index, bits >>= 8) {
    packet[index] = static_cast<char>(static_cast<unsigned char>(packet[index]) & ~bits);
  }
}

}  // namespace

void restrict_greeting(std::string& packet) {
  const std::size_t end_of_version = packet.find('\0', header_size);
  if (end_of_version != std::string::npos && packet[header_size] == 10) {
    // After the version come the connection's id, 8 bytes of the password's salt and a filler.
    const std::size_t flags = end_of_version + 14;
    clear_bits(packet, flags, 2, unfollowed | tls);
    clear_bits(packet, flags + 5, 2, unfollowed >> 16);
    clear_bits(packet, flags + 14, 4, unfollowed_of_mariadb);
  }
}

client_wishes restrict_login(std::string& packet) {
  const std::uint64_t flags = byte_reader(std::string_view(packet).substr(header_size)).little_endian(4);
  clear_bits(packet, header_size, 4, unfollowed);
  clear_bits(packet, header_size + 28, 4, unfollowed_of_mariadb);
  return {(flags & tls) != 0, (flags & deprecate_eof) != 0};
}

}  // namespace outboxlab::drill::mysql
