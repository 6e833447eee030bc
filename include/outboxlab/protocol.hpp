#pragma once

// Simulates any protocol of your own, as nodes and the calls between them.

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
  /// The node names. A node's id is its index here. Requests arrive at the first node.
  std::vector<std::string> nodes;
  /// This list may be left empty, because operations register themselves.
  std::vector<const operation*> operations;
  /// The protocol's own timeouts and intervals. The search tries faults just shorter and just longer than each.
  std::vector<duration> timers;
  /// Sets up one run, and returns the handler for requests. Whatever the handler owns lives until the run ends.
  std::function<std::function<void(const request&)>(simulation&)> build;
};

}  // namespace outboxlab
