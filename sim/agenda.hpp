#pragma once

#include <algorithm>
#include <vector>

#include "sim/task.hpp"
#include "sim/time.hpp"

namespace outboxlab::sim {

/// The virtual clock and the tasks that wait for it.
///
/// Ready tasks run first, in the order they came. Timed tasks that tie run by rank, then in the order they came.
/// Ranks keep ties between nodes independent of how far back a sleep began, which skipping quiet time changes.
class agenda {
 public:
  struct entry {
    instant time;
    std::uint64_t order;
    task_ptr work;
  };

  agenda() { timed_.reserve(32); }

  [[nodiscard]] instant now() const { return now_; }
  [[nodiscard]] const std::vector<entry>& timed() const { return timed_; }
  [[nodiscard]] bool has_ready() const { return next_ready_ < ready_.size(); }

  void soon(task_ptr work) { ready_.push_back(std::move(work)); }

  void at(instant time, std::uint16_t rank, task_ptr work) { add(time, rank, arrivals_++, std::move(work)); }

  /// For the turn of a loop, which comes after the other tasks of its rank, and after the turns of older loops.
  void turn_at(instant time, std::uint16_t rank, std::uint32_t loop, task_ptr work) {
    add(time, rank, std::uint64_t{1} << 47 | loop, std::move(work));
  }

  /// Moves the clock to the next task and returns it; null when none is left.
  task_ptr next() {
    if (has_ready()) {
      return std::move(ready_[next_ready_++]);
    }
    ready_.clear();
    next_ready_ = 0;
    if (timed_.empty()) {
      return nullptr;
    }
    std::pop_heap(timed_.begin(), timed_.end(), later);
    now_ = timed_.back().time;
    task_ptr work = std::move(timed_.back().work);
    timed_.pop_back();
    return work;
  }

  /// Moves the tasks of `owner`, or all tasks for null, to `out`.
  void withdraw(const node* owner, std::vector<task_ptr>& out);

 private:
  void add(instant time, std::uint16_t rank, std::uint64_t place, task_ptr work) {
    timed_.push_back({std::max(time, now_), std::uint64_t{rank} << 48 | place, std::move(work)});
    std::push_heap(timed_.begin(), timed_.end(), later);
  }

  static constexpr auto later = [](const entry& left, const entry& right) {
    return left.time != right.time ? left.time > right.time : left.order > right.order;
  };

  instant now_{};
  std::uint64_t arrivals_ = 0;
  std::vector<entry> timed_;
  std::vector<task_ptr> ready_;
  std::size_t next_ready_ = 0;
};

}  // namespace outboxlab::sim
