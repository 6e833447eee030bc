#pragma once

#include <memory>
#include <vector>

#include "sim/kernel/node.hpp"

namespace outboxlab::sim {

/// The nodes of one run. This is the only part of the scheduler that a user's protocol sees.
class simulation {
 public:
  [[nodiscard]] node& at(node_id id) { return *nodes_[number(id)]; }

 protected:
  std::vector<std::unique_ptr<node>> nodes_;
};

}  // namespace outboxlab::sim
