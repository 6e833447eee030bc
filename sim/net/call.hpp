#pragma once

#include <functional>
#include <optional>

#include "sim/core/ids.hpp"
#include "sim/core/point.hpp"
#include "sim/core/result.hpp"
#include "sim/core/time.hpp"
#include "sim/kernel/hooks.hpp"
#include "sim/kernel/open_calls.hpp"
#include "sim/kernel/task.hpp"

namespace outboxlab::sim {

/// The network path from a client node to a server node.
struct link {
  node& client;
  node& server;
  /// The latency in one direction.
  duration latency;
  duration timeout;
  /// Runs at the client just before any call on this link fails.
  std::function<void()> on_failure = {};
  /// Whether a request waits behind a delayed one, as on one TCP connection. A failure or a crash ends that connection.
  bool keeps_order = false;
  /// When the latest request of the current connection arrives.
  mutable instant latest_arrival = {};
  /// How often the client has closed its connection.
  std::uint32_t hang_ups = 0;
};

/// One request and its reply, whatever they carry.
///
/// The deadline goes on the agenda only when the reply may be late, which halves the cost of a call. Therefore all code
/// that loses or delays a request or a reply must call `arm_deadline`.
class call : public open_call {
 public:
  call(const sim::link& link, const operation& what, message_id about) : link_(link), what_(what), about_(about) {}

  /// Sends the request. Returns the time at which it reaches the server.
  instant send(duration service_time);

  [[nodiscard]] const sim::link& link() const { return link_; }
  [[nodiscard]] const operation& what() const { return what_; }
  [[nodiscard]] message_id about() const { return about_; }

  /// Whether the caller still waits: it has not had its answer, timed out or crashed.
  [[nodiscard]] bool awaited() const { return awaited_; }

  [[nodiscard]] bool reply_received() const { return reply_received_; }

  /// Makes this a call whose sender does not wait for a reply. Call it before `send`.
  void make_one_way() { awaited_ = false; }

  /// Suspends the timeout while a running server has nothing to answer, so that empty polls need not be simulated.
  void park() { parked_ = true; }
  void arm_deadline();

 protected:
  /// Passes the reply's point. Returns the reply's time of arrival, or nothing if it is lost, fails or is too late.
  std::optional<instant> dispatch_reply(message_id about, duration service_time);
  void deliver_at(instant time, task_ptr delivery) const;
  /// Returns whether a reply that arrives now reaches a waiting caller, and if so closes the call.
  bool accept_reply();

  [[nodiscard]] const lineage& origin() const { return origin_; }

 private:
  virtual void serve() = 0;
  virtual void resume_with(failure why) = 0;
  virtual void unwind() = 0;

  void abandon() final;
  [[nodiscard]] observed_call as_observed() const { return {this, link_.client, link_.server, what_, about_}; }
  void arrive();
  task& fail_at(instant time, failure why);
  void close();

  const sim::link& link_;
  const operation& what_;
  message_id about_;
  instant deadline_{};
  lineage origin_;
  /// The task that ends the call at the deadline. `arm_deadline` sets it, and it stays valid while the caller waits.
  task* timer_ = nullptr;
  bool awaited_ = true;
  bool parked_ = false;
  bool answered_ = false;
  bool reply_received_ = false;
};

}  // namespace outboxlab::sim
