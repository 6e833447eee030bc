#pragma once

#include "sim/core/history.hpp"
#include "sim/core/spans.hpp"
#include "sim/faults/injector.hpp"
#include "sim/kernel/node.hpp"
#include "sim/kernel/quiet.hpp"

namespace outboxlab::sim {

struct scheduler_options {
  bool skip_quiet_time = true;
  /// Given, it receives each event, and neither history nor sites are kept: for runs too long to remember.
  std::function<void(const event&)> observer = {};
  call_observer* tap = nullptr;
};

/// Nodes under one virtual clock, running one list of faults.
class scheduler {
 public:
  scheduler(std::size_t nodes, std::span<const fault> faults, scheduler_options options = {});
  scheduler(const scheduler&) = delete;
  scheduler& operator=(const scheduler&) = delete;
  ~scheduler();

  [[nodiscard]] node& at(node_id id) { return *nodes_[number(id)]; }
  [[nodiscard]] instant now() const { return tasks_.now(); }

  /// Starts every node, and the faults that strike by time.
  void start();

  /// Runs until nothing more can happen, which returns true, or until `steps` tasks that were no repeats have run.
  bool advance(std::uint64_t steps);
  void finish() { finished_ = true; }

  /// Destroys every coroutine. Call it before destroying what they refer to.
  void halt();

  template <class Function>
  void at(instant time, node* owner, Function work) {
    at(time, make_task(owner, origin_, std::move(work)));
  }
  void at(instant time, task_ptr work) {
    const std::uint16_t rank = rank_of(*work);
    tasks_.at(time, rank, std::move(work));
  }
  void turn_at(instant time, const cycle_state& loop, task_ptr work) {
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

  /// Until then, a lack of progress does not show that the system is stuck.
  void disturbed_until(instant time) { calm_from_ = std::max(calm_from_, time); }
  [[nodiscard]] instant calm_from() const { return calm_from_; }

  void record(event what);
  [[nodiscard]] call_observer* tap() const { return tap_; }
  [[nodiscard]] bool keeps_history() const { return !observer_; }
  [[nodiscard]] history& events() { return history_; }
  [[nodiscard]] std::uint64_t tasks_run() const { return tasks_run_; }

  [[nodiscard]] injector& faults() { return injector_; }
  [[nodiscard]] span_log& spans() { return spans_; }
  [[nodiscard]] quiet_time& quiet() { return quiet_; }
  [[nodiscard]] const node* running() const { return running_; }
  [[nodiscard]] const lineage& origin() const { return origin_; }
  /// Whether the running task only repeats an earlier turn of its loop.
  [[nodiscard]] bool repeating() const { return quiet_.repeats(origin_); }

  /// Destroying a coroutine posts more work, and may not happen inside that post. The graveyard breaks the recursion.
  void bury(task_ptr work) { graveyard_.push_back(std::move(work)); }
  void bury_tasks_of(const node& owner);
  void clear_graveyard();

 private:
  [[nodiscard]] std::uint16_t rank_of(const task& work) const {
    const node* ranked = work.owner != nullptr ? work.owner : running_;
    return ranked != nullptr ? static_cast<std::uint16_t>(number(ranked->id()) + 1) : 0;
  }

  agenda tasks_;
  quiet_time quiet_;
  std::function<void(const event&)> observer_;
  call_observer* tap_;
  injector injector_;
  std::vector<std::unique_ptr<node>> nodes_;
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
