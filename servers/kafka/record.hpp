#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace outboxlab::servers::kafka {

struct record {
  std::string topic;
  /// The partition's number, or -1 to choose the partition by the key.
  std::int32_t partition = -1;
  std::string key = {};
  std::string value = {};
  std::vector<std::pair<std::string, std::string>> headers = {};
  std::int64_t offset = 0;
};

}  // namespace outboxlab::servers::kafka
