#pragma once

#include "sim/search/explorer.hpp"
#include "sim/search/tally.hpp"

namespace outboxlab::sim {

struct search_progress {
  std::uint64_t runs;
  std::uint64_t chunks_begun;
  std::uint64_t chunks;
};

struct search_options {
  /// 0 for one thread on each core.
  unsigned jobs = 0;
  /// Called about ten times a second, on the calling thread. Returns false to stop the search.
  std::function<bool(const search_progress&)> go_on = {};
  /// Stops the search once one of the claims at these positions has failed to hold.
  std::vector<std::size_t> stop_unless_holding = {};
  /// Runs only the chunks whose number is `part`, modulo `parts`. The tallies of all parts merge into that of the whole
  /// search.
  std::uint64_t part = 0;
  std::uint64_t parts = 1;
};

struct search_result {
  tally found;
  bool complete;
};

/// A complete search gives the same result for any number of jobs.
search_result search(const experiment& tried, const explorer& plans, const search_options& options = {});

}  // namespace outboxlab::sim
