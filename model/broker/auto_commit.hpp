#pragma once

#include <memory>

#include "model/broker/ports.hpp"
#include "sim/kernel/node.hpp"

namespace outboxlab::model {

/// Where a client library commits offsets. Kafka's Java client commits only while the application polls (`poll`).
/// librdkafka commits on its own thread (`background`).
enum class auto_commit_place : std::uint8_t { poll, background };

/// Adds auto-commit to a subscription. The wrapper ignores the application's acknowledgements, and at each interval
/// acknowledges every delivery that it has handed out. When `is_stopping` is true, polls return nothing, as if a
/// shutdown hook had interrupted them.
std::unique_ptr<subscription> auto_committing(sim::node& host, subscription& inner, duration interval,
                                              auto_commit_place place, std::function<bool()> is_stopping);

}  // namespace outboxlab::model
