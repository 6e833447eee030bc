#pragma once

#include <string>
#include <vector>

#include "sim/core/ids.hpp"

namespace outboxlab::model {

/// Hands out node ids, and remembers the names.
class node_names {
 public:
  sim::node_id add(std::string name) {
    names_.push_back(std::move(name));
    return sim::to_id<sim::node_id>(names_.size() - 1);
  }

  /// Adds `count` nodes of one role, named "relay-1", "relay-2" and so on.
  std::vector<sim::node_id> add(const std::string& role, std::size_t count) {
    std::vector<sim::node_id> ids;
    for (std::size_t index = 1; index <= count; ++index) {
      ids.push_back(add(role + "-" + std::to_string(index)));
    }
    return ids;
  }

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<std::string> names_;
};

}  // namespace outboxlab::model
