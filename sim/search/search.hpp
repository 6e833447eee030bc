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
  /// 0 for one thread on each core.
  unsigned jobs = 0;
  /// Called about ten times a second, on the calling thread. Returns false to stop the search.
  std::function<bool(const search_progress&)> go_on = {};
  /// Stops the search once a run fails this test.
  std::function<bool(const outcome&)> go_on_after = {};

  /// For one of several processes that search together: it runs only the chunks whose number is `part`, modulo `parts`.
  std::uint64_t part = 0;
  std::uint64_t parts = 1;
  /// After each round, turns this part's result into that of all parts.
  std::function<search_result(search_result)> exchange = {};
};

/// A complete search gives the same result for any number of jobs and parts.
search_result search(const experiment& tried, explorer& plans, const search_options& options = {});

}  // namespace outboxlab::sim
