#pragma once

// For any protocol of your own: nodes, and calls between them.

#include <functional>
#include <string>
#include <vector>

#include "outboxlab/actor.hpp"
#include "sim/kernel/simulation.hpp"
#include "sim/net/channel.hpp"

namespace outboxlab {

using sim::channel;
using sim::node;
using sim::operation;
using sim::reply;
using sim::request;
using sim::simulation;

struct protocol {
  /// A node's id is its position here. Requests arrive at the first.
  std::vector<std::string> nodes;
  /// May be left empty: operations register themselves.
  std::vector<const operation*> operations;
  /// The protocol's own timeouts and intervals. Faults last just under and just over them.
  std::vector<duration> timers;
  /// Sets up one run, and returns what to do with each request. What that function owns lives until the run ends.
  std::function<std::function<void(const request&)>(simulation&)> build;
};

}  // namespace outboxlab
