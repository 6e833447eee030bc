#pragma once

#include <optional>

#include "live/runtime/waiting.hpp"

namespace outboxlab::live {

class real_time;

/// The closing of a connection has a place in the order of calls too.
inline const sim::operation hang_up("hang-up", "", sim::operation::transport::stream, "");

struct call_id {
  node_id client;
  node_id server;
  sim::name_id operation;
  message_id about = message_id::none;

  friend bool operator==(const call_id&, const call_id&) = default;
};

/// One call of a simulated run, and when its server began it.
struct sequenced_call {
  call_id call;
  std::string_view name;
  instant time;
  /// It met a lock, so later calls must not wait for its answer.
  bool waits = false;
};

/// Lets calls reach the real servers in the order of a simulated run, and no closer together, so that each race goes
/// the same way. It only delays calls, as any network may; every answer is the real server's.
///
/// If the actors make other calls than they did in the simulation, it gives up, and the run goes on freely.
class sequencer {
 public:
  sequencer(real_time& on, std::vector<sequenced_call> calls);

  /// Waits for the call's place in the order, while it is `wanted`. A call that has no place waits until all others are
  /// over.
  awaitable<std::optional<std::size_t>> begin(call_id call, std::function<bool()> wanted);
  /// A late call delays all later ones by as much, unless it was an empty poll: many of those would add up to a lease.
  void end(std::optional<std::size_t> taken, bool idle);

  /// Call it now and then. A call that has come, but has no answer yet, gets `slowest_answer` longer.
  void give_up_if_overdue(duration slowest_answer);

  [[nodiscard]] bool sequencing() const { return next_ < calls_.size() && !given_up_; }
  [[nodiscard]] std::size_t followed() const { return next_; }
  [[nodiscard]] const std::vector<sequenced_call>& calls() const { return calls_; }

 private:
  real_time& real_time_;
  std::vector<sequenced_call> calls_;
  condition moved_on_;
  std::size_t next_ = 0;
  bool next_taken_ = false;
  bool given_up_ = false;
  /// How far the run is behind the simulated one.
  duration lag_{};
  instant last_ended_{};
};

}  // namespace outboxlab::live
