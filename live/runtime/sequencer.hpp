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

/// Lets calls reach the real servers in the order of a simulated run, and no closer together, so that each race goes
/// the same way. It only delays calls, as any network may; every answer is the real server's.
///
/// If the actors make other calls than they did in the simulation, it gives up, and the run goes on freely.
class sequencer {
 public:
  sequencer(real_time& on, std::vector<sequenced_call> calls);

  /// Waits for the call's turn, for as long as `wanted` is true, and returns its place in the order. A call that is not
  /// in the order waits until all the others are over.
  awaitable<std::optional<std::size_t>> begin(call_id call, std::function<bool()> wanted);
  /// Ends a call. If it was late, all later calls are delayed by as much. An `idle` (empty) poll adds no delay, because
  /// many such delays would add up to a lease.
  void end(std::optional<std::size_t> taken, bool idle);

  /// Gives up if the next call is overdue; call it regularly. A call that awaits its answer gets `slowest_answer` more.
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
