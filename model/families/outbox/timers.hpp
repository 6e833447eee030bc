#pragma once

#include "model/families/outbox/topology.hpp"

namespace outboxlab::model::outbox {

/// A length of time at which a design's behaviour changes.
struct timer {
  duration length;
  /// Whether a message may have to wait for this timer before it moves on.
  bool delays_recovery;
  /// The text that completes "only while ..." in a report if no fault can outlast the timer. {} stands for the length.
  std::string_view condition = {};
};

/// The timers of all services, and the timeouts of their rules.
std::vector<timer> timers_of(const topology& whole);

/// How long a run may go without progress: twice the sum of every recovery timer and the slowest work.
duration progress_timeout_of(const topology& whole);

}  // namespace outboxlab::model::outbox
