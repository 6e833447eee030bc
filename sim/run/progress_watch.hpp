#pragma once

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "sim/core/history.hpp"

namespace outboxlab::sim {

/// Spots a system that stays busy and gets nowhere. A retry is no progress, nor is doing a thing a second time.
class progress_watch {
 public:
  explicit progress_watch(duration progress_timeout) : progress_timeout_(progress_timeout) {}

  /// `calm_from` is when the last fault ended, or the last request came.
  bool stuck(const history& events, instant now, instant calm_from) {
    for (; read_ < events.size(); ++read_) {
      const event& each = events[read_];
      if (each.kind->fact().progress && seen_.emplace(each.kind->fact().id, each.message, each.group).second) {
        last_progress_ = each.time;
      }
    }
    // Twice in a row, because a look may fall just after a long skip, before the work that follows it.
    const bool overdue = now - std::max(last_progress_, calm_from) > progress_timeout_;
    return std::exchange(was_overdue_, overdue) && overdue;
  }

 private:
  duration progress_timeout_;
  std::size_t read_ = 0;
  std::set<std::tuple<name_id, message_id, std::uint16_t>> seen_;
  instant last_progress_{};
  bool was_overdue_ = false;
};

}  // namespace outboxlab::sim
