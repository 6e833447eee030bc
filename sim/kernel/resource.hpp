#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "sim/kernel/scheduler.hpp"

namespace outboxlab::sim {

/// Part of a server that serves a fixed number of jobs at once, first come, first served.
class resource {
 public:
  resource(node& server, std::size_t capacity) : server_(server), capacity_(capacity) {}

  /// Books `work`, starting no sooner than `lead` from now. Returns the time spent queueing and working.
  duration book(duration work, duration lead) {
    // Jobs queue only in `bench`. In `check`, queueing would make idle loops delay each other, and no turn could be
    // skipped.
    if (server_.scheduler().keeps_history() || !server_.reachable()) {
      return work;
    }
    const instant arrival = server_.now() + lead;
    busy_ += work;
    auto slot = std::ranges::find_if(free_at_, [&](instant free) { return free <= arrival; });
    if (slot == free_at_.end() && free_at_.size() < capacity_) {
      slot = free_at_.insert(slot, arrival);
    } else if (slot == free_at_.end()) {
      slot = std::ranges::min_element(free_at_);
    }
    *slot = std::max(*slot, arrival) + work;
    return *slot - arrival;
  }

  /// Like `book`, but jobs that queue together form one batch. The first job costs `work`, and each other costs `more`.
  duration book_in_batch(duration work, duration more, duration lead) {
    const instant arrival = server_.now() + lead;
    if (arrival < next_batch_begins_) {
      return book(more, lead);
    }
    const duration taken = book(work, lead);
    next_batch_begins_ = taken > work ? arrival + taken - work : instant{};
    return taken;
  }

  /// The total work booked so far, divided by the capacity.
  [[nodiscard]] duration busy() const { return busy_ / static_cast<duration::rep>(capacity_); }

 private:
  node& server_;
  std::size_t capacity_;
  boost::container::small_vector<instant, 8> free_at_;
  duration busy_{};
  instant next_batch_begins_{};
};

}  // namespace outboxlab::sim
