#pragma once

#include "sim/search/explorer.hpp"

namespace outboxlab::sim {

struct search_progress {
  std::uint64_t runs;
  std::uint64_t expected_runs;
};

struct search_result {
  tally found;
  bool complete;
};

struct search_options {
  /// The number of threads. 0 means one for each core.
  unsigned jobs = 0;
  /// Called about ten times a second, on the calling thread. Returns false to stop the search.
  std::function<bool(const search_progress&)> go_on = {};
  /// If set, called with each run's outcome. Returns false to stop the search.
  std::function<bool(const outcome&)> go_on_after = {};

  /// When several processes search together, this one runs only the chunks whose number modulo `parts` is `part`.
  std::uint64_t part = 0;
  std::uint64_t parts = 1;
  /// Called after each round with this process's result. Returns the merged result of all processes.
  std::function<search_result(search_result)> exchange = {};
};

/// Runs the explorer's plans. A search that completes gives the same result for any number of jobs and parts.
search_result search(const experiment& tried, explorer& plans, const search_options& options = {});

}  // namespace outboxlab::sim
