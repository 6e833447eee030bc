#pragma once

#include "drill/config/nodes.hpp"
#include "drill/faults/points.hpp"

// Turns what the proxies and the oracle have seen into a history, which claims judge and stories print.
namespace outboxlab::drill {

struct history_options {
  /// When the first request was sent. Times count from here.
  moment began;
  bool has_drained;
  /// Whether the events show the calls' values. Each such event keeps its text until the lab exits, so set this only
  /// for a run that may be printed.
  bool shows_values;
  /// The call to mark as the first that a run with no fault does not make.
  const timed_event* departure = nullptr;
};

/// Hides each value of a program's `env` that may be a secret: a long one, or one with a name such as API_KEY.
std::string without_env_values(std::string text, const drill_file& file);

/// `timed` must be in the order of time. The positions of the events do not depend on `shows_values`.
sim::history history_of(const std::vector<timed_event>& timed, const drill_file& file, const history_options& options);

/// Removes the calls about messages that are not in `kept`.
void keep_only(message_set kept, sim::history& events);

/// The longest that a program has been silent between two calls about one message.
sim::duration longest_step_in(const sim::history& events, const node_table& nodes);

}  // namespace outboxlab::drill
