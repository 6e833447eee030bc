#pragma once

#include <optional>

#include "sim/core/ids.hpp"
#include "sim/core/point.hpp"
#include "sim/core/time.hpp"

/// The hooks through which higher layers take part in a run: `interceptor` and `call_observer`.
namespace outboxlab::sim {

class node;
struct fault_kind;

/// The effect of one site's faults on the request, reply or task that passes the site.
struct disturbance {
  /// Whether any fault was injected here, even one that acts only on a node.
  bool has_fault = false;
  bool drop = false;
  bool error = false;
  bool server_crashes = false;
  duration delay{};
  std::optional<duration> copy_after;
};

/// Decides which faults to inject when a node passes a point with a message.
class interceptor {
 public:
  virtual ~interceptor() = default;
  /// Called at each pass. For a step, `server` is the same node as `passer`, and there is no timeout.
  virtual disturbance pass(const point& place, node& passer, node& server, message_id about, duration timeout) = 0;
  [[nodiscard]] virtual bool plans(const fault_kind& kind) const = 0;
};

struct observed_call {
  /// Identifies the call. A request and its reply have the same value.
  const void* identity;
  const node& client;
  const node& server;
  const operation& what;
  /// The message that the request is about. A poll has none.
  message_id about;
};

/// An observer that is notified of each request, reply and closed connection at a server, at the moment it happens.
class call_observer {
 public:
  virtual ~call_observer() = default;
  virtual void on_request(const observed_call& made) = 0;
  virtual void on_reply(const observed_call& made, message_id about) = 0;
  virtual void on_hang_up(const node& client, const node& server) = 0;
};

}  // namespace outboxlab::sim
