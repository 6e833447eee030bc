#pragma once

#include "model/families/outbox/actors/relay/ownership.hpp"
#include "model/families/outbox/actors/relay/publisher.hpp"

namespace outboxlab::model::outbox {

/// Makes a relay publish each batch in one broker transaction. The relay takes its transactional id whenever it gains
/// keys to publish or is fenced. Until the relay has the id, it holds no keys.
void use_transactions(sim::host& host, producer& broker, std::uint32_t id, std::unique_ptr<ownership>& keys,
                      std::unique_ptr<publisher>& sender);

}  // namespace outboxlab::model::outbox
