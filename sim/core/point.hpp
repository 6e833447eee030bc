#pragma once

#include <cstdint>
#include <string>
#include <utility>

namespace outboxlab::sim {

/// A named place where a fault can strike. Points are compared by address, so declare each one once.
struct point {
  enum class place : std::uint8_t { step, request, reply };

  std::string name;
  /// For a step, the state of affairs: "with {message} published but not marked sent".
  /// For a request or reply, what is asked: "publish of {message}".
  std::string wording;
  place where = place::step;
  bool can_duplicate = false;
};

/// One kind of call on the network, with the two points that it passes.
struct operation {
  /// A stream delivers a request at most once. A datagram may deliver it again.
  enum class transport : std::uint8_t { stream, datagram };

  operation(const std::string& name, const std::string& wording, transport over)
      : request{name + ".request", wording, point::place::request, over == transport::datagram},
        reply{name + ".reply", wording, point::place::reply} {}

  point request;
  point reply;
};

}  // namespace outboxlab::sim
