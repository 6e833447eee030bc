#pragma once

#include "reports/timeline.hpp"

namespace outboxlab::reports {

/// What a picture is drawn from.
struct drawn_run {
  const sim::plan& planned;
  const sim::outcome& ran;
  const sim::labels& names;
  /// The violations to mark, by the claim's name and position.
  std::vector<std::pair<std::string_view, std::size_t>> claims;
  /// For each site, whether it is a request that reached its server. Empty to draw no calls.
  std::vector<bool> arrived = {};
};

/// All of a timeline but its messages and states.
timeline rows_of(const drawn_run& run);

}  // namespace outboxlab::reports
