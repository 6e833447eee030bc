#include "model/families/redis/slot.hpp"

#include <boost/crc.hpp>

namespace outboxlab::model::redis {

slot slot_of(std::string_view key) {
  // Only the first pair of braces can be a hash tag, and not if it is empty.
  if (const std::size_t open = key.find('{'); open != std::string_view::npos) {
    if (const std::size_t close = key.find('}', open); close != std::string_view::npos && close > open + 1) {
      key = key.substr(open + 1, close - open - 1);
    }
  }
  boost::crc_xmodem_t crc;
  crc.process_bytes(key.data(), key.size());
  return static_cast<slot>(crc.checksum() % slot_count);
}

}  // namespace outboxlab::model::redis
