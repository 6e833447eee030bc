#pragma once

#include "model/families/outbox/topology.hpp"

namespace outboxlab::model::outbox {

/// A length of time at which a design's behaviour changes.
struct timer {
  duration length;
  /// Whether a message may have to wait it out before it moves on.
  bool delays_recovery;
  /// If no fault can outlast it, a pass holds "only while" this; {} stands for the length.
  std::string_view condition = {};
};

/// Those of all services, and the rules' timeouts.
std::vector<timer> timers_of(const topology& whole);

/// Twice the chain of every recovery timer, and of the slowest work.
duration progress_timeout_of(const topology& whole);

}  // namespace outboxlab::model::outbox
