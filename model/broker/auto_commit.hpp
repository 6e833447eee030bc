#pragma once

#include <memory>

#include "model/broker/ports.hpp"
#include "sim/kernel/node.hpp"

namespace outboxlab::model {

/// Where a client library commits: only while its user is polling, as Kafka's Java client does, or on a thread of its
/// own, as librdkafka does.
enum class auto_commit_place : std::uint8_t { poll, background };

/// Wraps a subscription in auto-commit: it ignores its user's acknowledgements, and at each interval acknowledges all
/// that it has handed out. Once `is_stopping` is true, polls return nothing, as when a shutdown hook interrupts them.
std::unique_ptr<subscription> auto_committing(sim::node& host, subscription& inner, duration interval,
                                              auto_commit_place place, std::function<bool()> is_stopping);

}  // namespace outboxlab::model
