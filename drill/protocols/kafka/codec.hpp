#pragma once

#include "drill/protocols/kafka/addresses.hpp"
#include "drill/proxy/codec.hpp"

namespace outboxlab::drill::kafka {

inline constexpr const char* publish_call = "Produce";
inline constexpr const char* delivery_call = "Fetch";

/// The state that all connections of one program share. A program may fetch from one broker and commit at another.
struct kafka_memory {
  kafka_directory directory;
  /// A callback that gets each topic that the program fetches from.
  std::function<void(const std::string&)> on_fetch = [](const std::string& /*topic*/) {};
  /// A callback that gets each group that the program joins or commits for, and `is_application`.
  std::function<void(const std::string&, bool)> on_group = [](const std::string& /*group*/, bool /*by_application*/) {};
  /// Appends a record to its topic. The `duplicate` fault uses it to deliver a record again.
  std::function<void(const record&)> publish = {};
  /// For each topic and partition: the messages that the program has fetched and not yet committed, by offset.
  std::map<std::pair<std::string, std::int32_t>, std::map<std::int64_t, message_set>> uncommitted = {};
  /// The messages in each open transaction, by transactional id.
  std::map<std::string, message_set> in_transaction = {};
  bool is_application = true;
};

/// The tracker, the notes and the memory must outlive the codec.
std::unique_ptr<codec> make_codec(tracker& messages, traffic_notes& notes, kafka_memory& memory);

}  // namespace outboxlab::drill::kafka
