#pragma once

#include <deque>

#include "live/runtime/node.hpp"
#include "live/runtime/sequencer.hpp"
#include "sim/faults/injector.hpp"

namespace outboxlab::live {

/// Nodes on one io_context and the wall clock, running one list of faults: what `sim::scheduler` is to a model.
class real_time {
 public:
  real_time(std::size_t nodes, std::vector<sim::fault> faults = {}, std::vector<sequenced_call> calls = {});
  real_time(const real_time&) = delete;
  real_time& operator=(const real_time&) = delete;
  ~real_time();

  [[nodiscard]] node& at(node_id id) { return nodes_[number(id)]; }
  [[nodiscard]] asio::io_context& io() { return io_; }
  [[nodiscard]] sequencer& call_order() { return sequencer_; }
  [[nodiscard]] instant now() const { return std::chrono::steady_clock::now() - origin_; }

  /// Starts every node and the faults that strike by time.
  void start();
  /// Rethrows what escapes a coroutine.
  void run_for(duration length);

  void launch(awaitable<void> work);
  awaitable<void> sleep_until(instant time);
  void at(instant time, std::function<void()> work);

  sim::disturbance pass(const sim::point& place, node& passer, const node& server, message_id about);
  void on_deployment_fault(std::function<void(const sim::fault&)> handler) { deployment_fault_ = std::move(handler); }

  void record(sim::event what);
  [[nodiscard]] const sim::history& events() const { return history_; }

  void disturbed_until(instant time) { calm_from_ = std::max(calm_from_, time); }
  /// When the last fault ends, or the last request comes.
  [[nodiscard]] instant calm_from() const { return calm_from_; }
  /// When a message last passed any point.
  [[nodiscard]] instant last_activity() const { return last_activity_; }

 private:
  void strike(std::size_t index, node& passer, message_id about, sim::disturbance& injected);

  std::vector<sim::fault> faults_;
  sim::fault_triggers triggers_;
  std::function<void(const sim::fault&)> deployment_fault_;
  const std::chrono::steady_clock::time_point origin_ = std::chrono::steady_clock::now();
  instant calm_from_{};
  instant last_activity_{};
  sim::history history_;
  std::deque<node> nodes_;
  /// After all that its coroutines refer to as they unwind, and before its own timers.
  asio::io_context io_{1};
  sequencer sequencer_;
};

}  // namespace outboxlab::live
