#pragma once

#include "drill/protocols/kafka/addresses.hpp"
#include "drill/proxy/codec.hpp"

namespace outboxlab::drill::kafka {

inline constexpr const char* publish_call = "Produce";
inline constexpr const char* delivery_call = "Fetch";

/// A program fetches from one broker and commits at another, so its connections share this.
struct kafka_memory {
  kafka_directory directory;
  /// Hears of each topic that the program fetches from.
  std::function<void(const std::string&)> on_fetch = [](const std::string& /*topic*/) {};
  /// Appends a record, for a fault that delivers it again.
  std::function<void(const record&)> publish = {};
  /// For each topic and partition, the messages that it has fetched and not committed, by offset.
  std::map<std::pair<std::string, std::int32_t>, std::map<std::int64_t, message_set>> uncommitted = {};
  /// By transactional id.
  std::map<std::string, message_set> in_transaction = {};
};

/// All three must outlive the codec.
std::unique_ptr<codec> make_codec(tracker& messages, traffic_notes& notes, kafka_memory& memory);

}  // namespace outboxlab::drill::kafka
