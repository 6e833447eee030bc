#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "sim/core/time.hpp"
#include "sim/kernel/task.hpp"

namespace outboxlab::sim {

/// The virtual clock and the tasks that wait for it.
///
/// Ready tasks run first, in the order in which they were added. Timed tasks with equal times run by rank (the node's
/// position), then in the order in which they were added. Rank comes first because skipping quiet time changes when a
/// sleep begins, and must not change the order of tasks.
class agenda {
 public:
  agenda() = default;
  agenda(const agenda&) = delete;
  agenda& operator=(const agenda&) = delete;
  ~agenda();

  [[nodiscard]] instant now() const { return now_; }
  [[nodiscard]] bool has_ready() const { return next_ready_ < ready_.size(); }

  /// Moves the clock to `time` in a real-time run, where tasks run late. No new task is scheduled before `time`.
  void catch_up(instant time) { now_ = time; }
  /// When the next task is due; `never` if there is none.
  [[nodiscard]] instant next_time() const;

  /// When the first timed task that passes `test` is due, or `limit` if that is sooner.
  template <class Test>
  [[nodiscard]] instant first_time_of(Test test, instant limit) const {
    for (std::size_t index = near_size_; index-- > 0 && near_[index].time < limit;) {
      limit = test(*near_[index].work) ? near_[index].time : limit;
    }
    return first_far_time_of(test, limit, 0);
  }

  void soon(task_ptr work) { ready_.push_back(std::move(work)); }

  void at(instant time, std::uint16_t rank, task_ptr work) { add(time, rank, arrivals_++, std::move(work)); }

  /// Schedules the next turn of a loop. Among tasks with equal times, the turn runs after the node's other tasks, and
  /// after the turns of older loops.
  void turn_at(instant time, std::uint16_t rank, std::uint32_t loop, task_ptr work) {
    add(time, rank, std::uint64_t{1} << 47 | loop, std::move(work));
  }

  /// Moves the clock to the next task and returns it; null when none is left.
  task_ptr next() {
    if (!ready_.empty()) {
      if (has_ready()) {
        return std::move(ready_[next_ready_++]);
      }
      ready_.clear();
      next_ready_ = 0;
    }
    if (near_size_ == 0 || (!far_.empty() && later(near_[near_size_ - 1], far_.front()))) {
      return next_far();
    }
    const entry& first = near_[--near_size_];
    now_ = first.time;
    return task_ptr(first.work);
  }

  /// Moves the tasks of `owner` to `out`. If `owner` is null, moves all tasks.
  void withdraw(const node* owner, std::vector<task_ptr>& out);

 private:
  /// A timed task. It owns the task through a raw pointer, so that entries can be moved as bytes.
  struct entry {
    instant time;
    std::uint64_t tie_break;
    task* work;
  };

  static constexpr auto later = [](const entry& left, const entry& right) {
    return left.time != right.time ? left.time > right.time : left.tie_break > right.tie_break;
  };

  void add(instant time, std::uint16_t rank, std::uint64_t place, task_ptr work) {
    if (near_size_ == near_.size()) {
      spill();
    }
    const entry added{std::max(time, now_), std::uint64_t{rank} << 48 | place, work.release()};
    entry* slot = &near_[near_size_++];
    for (; slot != near_.data() && later(added, slot[-1]); --slot) {
      *slot = slot[-1];
    }
    *slot = added;
  }

  /// Searches the heap from `root` down. No task is due before its parent, so most of a large heap is never visited.
  template <class Test>
  // NOLINTNEXTLINE(misc-no-recursion): no deeper than the heap
  [[nodiscard]] instant first_far_time_of(Test test, instant limit, std::size_t root) const {
    if (root >= far_.size() || far_[root].time >= limit) {
      return limit;
    }
    if (test(*far_[root].work)) {
      return far_[root].time;
    }
    return first_far_time_of(test, first_far_time_of(test, limit, 2 * root + 1), 2 * root + 2);
  }

  void spill();
  task_ptr next_far();

  instant now_{};
  std::uint64_t arrivals_ = 0;
  /// The tasks that are due soonest, sorted latest first. Most tasks are due within a few network hops, and a short
  /// list is faster for them than a heap. When the list is full, its latest tasks move to the heap `far_`.
  std::array<entry, 24> near_{};
  std::size_t near_size_ = 0;
  std::vector<entry> far_;
  std::vector<task_ptr> ready_;
  std::size_t next_ready_ = 0;
};

}  // namespace outboxlab::sim
