#pragma once

#include "model/families/outbox/ports/inbox.hpp"

namespace outboxlab::model::outbox {

/// Reads one group's dead-letter queue: records each letter, alerts a person, and only then acknowledges it.
awaitable<void> listen_for_dead_letters(sim::host& host, subscription& letters, consumer_connection& database,
                                        std::uint16_t group);

}  // namespace outboxlab::model::outbox
