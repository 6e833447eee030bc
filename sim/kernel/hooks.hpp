#pragma once

#include <optional>

#include "sim/core/ids.hpp"
#include "sim/core/point.hpp"
#include "sim/core/time.hpp"

/// The two ways in which the layers above take part in a run.
namespace outboxlab::sim {

class node;
struct fault_kind;

/// What the faults at one site do to the request, reply or task that passes it.
struct disturbance {
  /// Whether any fault struck, be it only a node.
  bool has_fault = false;
  bool drop = false;
  bool error = false;
  bool server_crashes = false;
  duration delay{};
  std::optional<duration> copy_after;
};

/// Decides what happens when a point is passed with a message in hand.
class interceptor {
 public:
  virtual ~interceptor() = default;
  /// For a step, `server` is the passer again, and there is no timeout.
  virtual disturbance pass(const point& place, node& passer, node& server, message_id about, duration timeout) = 0;
  [[nodiscard]] virtual bool plans(const fault_kind& kind) const = 0;
};

struct observed_call {
  /// The same for a request and its reply.
  const void* identity;
  const node& client;
  const node& server;
  const operation& what;
  /// The message of the request. A poll has none.
  message_id about;
};

/// Hears what servers do, as they do it.
class call_observer {
 public:
  virtual ~call_observer() = default;
  virtual void on_request(const observed_call& made) = 0;
  virtual void on_reply(const observed_call& made, message_id about) = 0;
  virtual void on_hang_up(const node& client, const node& server) = 0;
};

}  // namespace outboxlab::sim
