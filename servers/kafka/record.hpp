#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace outboxlab::servers::kafka {

struct record {
  std::string topic;
  /// -1 lets the key choose the partition.
  std::int32_t partition = -1;
  std::string key = {};
  std::string value = {};
  std::vector<std::pair<std::string, std::string>> headers = {};
  std::int64_t offset = 0;
};

}  // namespace outboxlab::servers::kafka
