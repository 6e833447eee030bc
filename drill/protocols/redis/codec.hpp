#pragma once

#include "drill/protocols/redis/reader_book.hpp"
#include "drill/proxy/codec.hpp"

namespace outboxlab::drill::redis {

/// What all connections of one program share.
struct redis_memory {
  reader_book& readers;
  std::string host = {};
  /// Whether the program is part of the application. What only a test or a tool consumes is no backlog.
  bool is_application = true;
  /// The messages of each stream entry that the program has received, by the entry's id.
  std::map<std::string, message_set, std::less<>> entries = {};
};

/// The arguments must outlive the codec.
std::unique_ptr<codec> make_codec(tracker& messages, traffic_notes& notes, redis_memory& memory);

}  // namespace outboxlab::drill::redis
