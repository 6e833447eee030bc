#pragma once

#include <set>
#include <tuple>

#include "sim/core/history.hpp"

namespace outboxlab::sim {

/// Finds the time of the last progress in a growing history. Retries and repeated work do not count as progress.
class progress_watch {
 public:
  instant last_progress(const history& events) {
    for (; read_ < events.size(); ++read_) {
      const event& each = events[read_];
      if (each.kind->fact().progress && seen_.emplace(each.kind->fact().id, each.message, each.group).second) {
        last_progress_ = each.time;
      }
    }
    return last_progress_;
  }

 private:
  std::size_t read_ = 0;
  std::set<std::tuple<name_id, message_id, std::uint16_t>> seen_;
  instant last_progress_{};
};

}  // namespace outboxlab::sim
