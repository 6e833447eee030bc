#pragma once

#include <functional>

#include "sim/core/history.hpp"
#include "sim/core/spans.hpp"
#include "sim/kernel/agenda.hpp"
#include "sim/kernel/hooks.hpp"
#include "sim/kernel/quiet.hpp"
#include "sim/kernel/simulation.hpp"

namespace outboxlab::sim {

struct scheduler_options {
  idling idle = idling::skip;
  /// If set, this receives each event, and no history or sites are kept. Use it for runs that do not fit in memory.
  std::function<void(const event&)> observer = {};
  call_observer* calls = nullptr;
};

/// Runs the tasks of some nodes, one at a time, under one clock.
class scheduler : public simulation {
 public:
  explicit scheduler(std::size_t nodes, scheduler_options options = {});
  scheduler(const scheduler&) = delete;
  scheduler& operator=(const scheduler&) = delete;
  ~scheduler();

  [[nodiscard]] instant now() const { return real_clock_ ? real_clock_() : tasks_.now(); }

  /// Starts all nodes except the last `spares`.
  void start_nodes(std::size_t spares = 0);
  /// Runs in virtual time until `steps` tasks have run, or until nothing more can happen. Returns true in the second
  /// case. Tasks that only repeat an earlier turn of their loop do not count as steps.
  bool advance(std::uint64_t steps);
  void finish() { finished_ = true; }

  /// Switches from virtual time to `real_clock`. The caller then drives the run with `run_due`.
  void follow(std::function<instant()> real_clock) { real_clock_ = std::move(real_clock); }
  /// Runs the tasks that are due, and returns the time of the next one.
  instant run_due();

  /// Destroys every coroutine. Call this before you destroy the objects that the coroutines refer to.
  void halt();

  template <class Function>
  void schedule(instant time, node* owner, Function work) {
    schedule(time, make_task(owner, origin_, std::move(work)));
  }
  void schedule(instant time, task_ptr work) {
    const std::uint16_t rank = rank_of(*work);
    tasks_.at(time, rank, std::move(work));
  }
  void schedule_turn(instant time, const cycle_state& loop, task_ptr work) {
    const std::uint16_t rank = rank_of(*work);
    tasks_.turn_at(time, rank, loop.number, std::move(work));
  }
  template <class Function>
  void soon(node* owner, Function work) {
    soon(make_task(owner, origin_, std::move(work)));
  }
  void soon(task_ptr work) { tasks_.soon(std::move(work)); }

  template <class Function>
  void when_fault_ends(duration length, Function undo) {
    tasks_.at(now() + length, 0, make_task(nullptr, {}, [this, undo] {
                quiet_.changed();
                undo();
              }));
  }

  /// Notes that until `time`, a lack of progress does not mean that the system is stuck.
  void disturbed_until(instant time) { calm_from_ = std::max(calm_from_, time); }
  [[nodiscard]] instant calm_from() const { return calm_from_; }

  void intercept_with(interceptor& faults) { interceptor_ = &faults; }
  /// Asks the interceptor which faults to inject at a point. A pass with no message gets none.
  disturbance pass(const point& place, node& passer, node& server, message_id about, duration timeout = never) {
    return about == message_id::none || interceptor_ == nullptr
               ? disturbance{}
               : interceptor_->pass(place, passer, server, about, timeout);
  }
  /// Whether the plan has a fault of this kind. If not, a server can skip the bookkeeping that only this kind needs.
  [[nodiscard]] bool may_meet(const fault_kind& kind) const {
    return interceptor_ != nullptr && interceptor_->plans(kind);
  }
  [[nodiscard]] call_observer* calls() const { return calls_; }

  void record(event what);
  [[nodiscard]] bool keeps_history() const { return !observer_; }
  [[nodiscard]] history& events() { return history_; }
  [[nodiscard]] std::uint64_t tasks_run() const { return tasks_run_; }

  [[nodiscard]] span_log& spans() { return spans_; }
  [[nodiscard]] quiet_time& quiet() { return quiet_; }
  [[nodiscard]] const node* running() const { return running_; }
  [[nodiscard]] const lineage& origin() const { return origin_; }
  /// Whether the running task only repeats an earlier turn of its loop.
  [[nodiscard]] bool repeating() const { return quiet_.repeats(origin_); }

  /// Keeps a dead node's task, to destroy it later. Destroying a coroutine posts more tasks, and no coroutine may be
  /// destroyed during such a post.
  void bury(task_ptr work) { graveyard_.push_back(std::move(work)); }
  void bury_tasks_of(const node& owner);
  void clear_graveyard();

 private:
  /// Runs a task. If its node is paused, keeps the task for later and returns false.
  bool run_task(task_ptr work);

  [[nodiscard]] std::uint16_t rank_of(const task& work) const {
    const node* ranked = work.owner != nullptr ? work.owner : running_;
    return ranked != nullptr ? static_cast<std::uint16_t>(number(ranked->id()) + 1) : 0;
  }

  agenda tasks_;
  quiet_time quiet_;
  std::function<instant()> real_clock_;
  std::function<void(const event&)> observer_;
  call_observer* calls_;
  interceptor* interceptor_ = nullptr;
  history history_;
  span_log spans_;
  std::vector<task_ptr> graveyard_;
  node* running_ = nullptr;
  lineage origin_;
  instant calm_from_{};
  std::uint64_t tasks_run_ = 0;
  bool finished_ = false;
};

}  // namespace outboxlab::sim
