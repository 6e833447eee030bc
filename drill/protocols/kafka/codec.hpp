#pragma once

#include "drill/protocols/kafka/addresses.hpp"
#include "drill/proxy/codec.hpp"

namespace outboxlab::live::wire {

/// A program fetches from one broker and commits at another, so its connections share this.
struct kafka_memory {
  kafka_directory directory;
  /// For each topic and partition, the messages that it has fetched and not committed, by offset.
  std::map<std::pair<std::string, std::int32_t>, std::map<std::int64_t, message_set>> uncommitted = {};
  /// By transactional id.
  std::map<std::string, message_set> in_transaction = {};
};

/// All three must outlive the tap.
std::unique_ptr<tap> kafka_tap(recogniser& messages, traffic_notes& notes, kafka_memory& memory);

}  // namespace outboxlab::live::wire
