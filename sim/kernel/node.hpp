#pragma once

#include <boost/container/small_vector.hpp>
#include <forward_list>
#include <functional>

#include "sim/core/host.hpp"
#include "sim/kernel/life.hpp"
#include "sim/kernel/open_calls.hpp"
#include "sim/kernel/task.hpp"

namespace outboxlab::sim {

class scheduler;

/// A simulated machine. Actors see it as their host; servers use it directly.
///
/// A crash destroys the node's coroutines wherever they are suspended. Destructors run, so a destructor must have no
/// simulated effect: no commit, no release of a lease.
class node final : public host {
 public:
  node(sim::scheduler& scheduler, node_id id) : scheduler_(scheduler), id_(id) {}

  [[nodiscard]] sim::scheduler& scheduler() const { return scheduler_; }
  [[nodiscard]] node_id id() const { return id_; }

  [[nodiscard]] instant now() const override;
  awaitable<void> sleep(duration length) override;
  awaitable<void> idle(cycle& loop, duration length) override;
  void changed() override;
  void changes_at(instant time) override;
  awaitable<void> pass(const point& place, message_id about) override;
  void record(event what) override;
  void spawn(awaitable<void> work) override;

  /// Makes an actor, keeps it until the next crash, and spawns its `run()`.
  template <class Make>
  void launch(const Make& make) {
    auto actor = make();
    spawn(actor->run());
    lives_.front().keep(std::move(actor));
  }

  /// Calls `launch(make)` each time the node starts.
  template <class Make>
  void run(Make make) {
    on_start([this, make] { launch(make); });
  }

  void on_start(std::function<void()> hook) { start_hooks_.push_back(std::move(hook)); }
  void on_crash(std::function<void()> hook) { crash_hooks_.push_back(std::move(hook)); }

  /// Sets a timer that survives crashes. `work` runs at `time`, or, if the node is not running then, as soon as it is.
  void durably_at(instant time, std::function<void()> work);

  /// The time of day, which clock skew moves.
  [[nodiscard]] instant wall_clock() {
    note_wall_clock_use();
    return timestamp();
  }
  /// The time of day, to be stored in a row. Unlike `wall_clock`, it does not make this node a target for clock skew.
  [[nodiscard]] instant timestamp() const { return now() + skew_; }

  /// Whether the wall clock has reached `time`. If not, calls `changes_at`, so that idle loops wake up then.
  [[nodiscard]] bool has_reached(instant time) {
    const bool reached = wall_clock() >= time;
    if (!reached) {
      changes_at(time - skew_);
    }
    return reached;
  }
  void note_wall_clock_use() { uses_wall_clock_ = true; }
  [[nodiscard]] bool uses_wall_clock() const { return uses_wall_clock_; }

  [[nodiscard]] bool up() const { return up_; }
  [[nodiscard]] bool paused() const { return paused_; }
  [[nodiscard]] bool cut_off() const { return cut_off_; }
  [[nodiscard]] bool reachable() const { return up_ && !paused_ && !cut_off_; }
  [[nodiscard]] instant paused_until() const { return paused_until_; }
  [[nodiscard]] instant cut_off_until() const { return cut_off_until_; }
  /// The number of times the node has started. Servers use it to see that a client has restarted.
  [[nodiscard]] std::uint32_t incarnation() const { return incarnation_; }

  void start();
  /// Crashes the node, and restarts it after `length`. Call it only while none of the node's coroutines is running.
  void crash(duration length);
  /// Crashes the node with no restart. A node that has never started also counts as retired.
  void retire();
  [[nodiscard]] bool retired() const { return retired_; }
  void pause(duration length);
  void split(duration length);
  void skew(duration length);
  /// Destroys the node's coroutines and memory, without running the crash hooks.
  void halt();

  /// Detects busy loops. Throws `misuse` if it is called very often in a row, with no wait and no change of state.
  void note_busy();

  /// Keeps a task until the pause ends.
  void hold(task_ptr work) { held_.push_back(std::move(work)); }

  open_calls& calls() { return calls_; }

 private:
  void go_down();
  void run_overdue();
  void note_wait(duration length);

  sim::scheduler& scheduler_;
  node_id id_;
  bool up_ = false;
  bool retired_ = true;
  bool paused_ = false;
  bool cut_off_ = false;
  bool uses_wall_clock_ = false;
  std::uint32_t incarnation_ = 0;
  std::uint32_t busy_steps_ = 0;
  std::uint64_t busy_in_ = 0;
  instant down_until_{};
  instant paused_until_{};
  instant cut_off_until_{};
  duration skew_{};
  /// The node's lives, newest first. Ended lives are kept, because copies of their executors may still exist.
  std::forward_list<life> lives_;
  open_calls calls_;
  std::vector<task_ptr> held_;
  std::vector<std::function<void()>> overdue_;
  boost::container::small_vector<std::function<void()>, 2> start_hooks_;
  boost::container::small_vector<std::function<void()>, 3> crash_hooks_;
};

}  // namespace outboxlab::sim
