#pragma once

#include "audit/logged_history.hpp"

namespace outboxlab::audit {

struct history_limits {
  std::size_t events = 20'000'000;
  std::size_t lines = 200'000'000;
  /// The limit on the total size of all distinct ids and keys.
  std::size_t name_bytes = 2'000'000'000;
};

/// The most common event names that the audit skipped, with their counts.
std::string commonest_other_events(const logged_history& log);

/// Reads logs of JSON Lines, and keeps only the events that claims need. Throws `input_error`.
logged_history read_history(const std::vector<std::string>& paths, const vocabulary& names = vocabulary(),
                            const history_limits& most = {});

}  // namespace outboxlab::audit
