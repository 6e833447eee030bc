#pragma once

#include "model/families/outbox/actors/relay/ownership.hpp"
#include "model/families/outbox/actors/relay/publisher.hpp"

namespace outboxlab::model::outbox {

/// Makes each of a relay's batches one transaction of the broker. The relay takes its transactional id whenever it has
/// gained keys to publish or has been fenced, and holds no keys until it has the id.
void use_transactions(sim::host& host, producer& broker, std::uint32_t id, std::unique_ptr<ownership>& keys,
                      std::unique_ptr<publisher>& sender);

}  // namespace outboxlab::model::outbox
