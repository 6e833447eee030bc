#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace outboxlab::live::wire {

struct amqp_message {
  std::string exchange;
  std::string routing_key;
  /// As a content header encodes them.
  std::string properties;
  std::string body;
};

struct kafka_record {
  std::string topic;
  /// -1 to let the key choose.
  std::int32_t partition = -1;
  std::string key = {};
  std::string value = {};
  std::vector<std::pair<std::string, std::string>> headers = {};
  std::int64_t offset = 0;
};

/// All that is needed to publish it again.
using broker_message = std::variant<amqp_message, kafka_record>;

}  // namespace outboxlab::live::wire
