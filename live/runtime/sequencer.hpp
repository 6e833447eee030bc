#pragma once

#include <optional>

#include "live/runtime/waiting.hpp"

namespace outboxlab::live {

class real_time;

/// The operation that stands for closing a connection, which also has a place in the order of calls.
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
  /// Whether the call waited for a lock in the simulation. Later calls then must not wait for its answer.
  bool waits = false;
};

/// Makes calls reach the real servers in the order of a simulated run, with at least the same gaps, so that each race
/// goes the same way. The sequencer only delays calls, as any network may. Every answer comes from the real server.
///
/// If the actors' calls differ from the simulated calls, the sequencer gives up, and the run continues in any order.
class sequencer {
 public:
  sequencer(real_time& on, std::vector<sequenced_call> calls);

  /// Waits for the call's turn while `wanted` is true, and returns the call's place in the order. A call that is not in
  /// the order waits until all the other calls have ended.
  awaitable<std::optional<std::size_t>> begin(call_id call, std::function<bool()> wanted);
  /// Ends a call. If the call was late, all later calls are delayed by the same time. An `idle` (empty) poll adds no
  /// delay, because many such delays together could outlast a lease.
  void end(std::optional<std::size_t> taken, bool idle);

  /// Gives up if the next call is overdue. Call this regularly. A call in progress may take `slowest_answer` longer.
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
