#pragma once

#include "reports/timeline.hpp"

namespace outboxlab::reports {

/// The data from which a timeline is drawn.
struct drawn_run {
  const sim::plan& planned;
  const sim::outcome& ran;
  const sim::labels& names;
  /// The violated claims to mark, each as its name and its index.
  std::vector<std::pair<std::string_view, std::size_t>> claims;
  /// For each site, whether it is a request that reached its server. If the list is empty, no calls are drawn.
  std::vector<bool> arrived = {};
};

/// Builds a timeline, except for its `messages` and `states`.
timeline rows_of(const drawn_run& run);

}  // namespace outboxlab::reports
