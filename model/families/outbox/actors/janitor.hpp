#pragma once

#include <functional>

#include "model/families/outbox/design.hpp"
#include "model/families/outbox/ports/external.hpp"
#include "model/families/outbox/ports/inbox.hpp"
#include "model/families/outbox/ports/outbox.hpp"
#include "model/families/outbox/ports/saga.hpp"

namespace outboxlab::model::outbox {

inline constexpr duration sweep_interval = 1s;

/// Deletes outbox rows and inbox ids that have passed their retention.
awaitable<void> sweep(sim::host& host, relay_connection& outbox, consumer_connection& inbox,
                      const cleanup_config& config);

using action_lister = std::function<awaitable<result<wanted_actions>>()>;

/// Lists the outside actions that a single hop needs: one for each effect.
awaitable<result<wanted_actions>> actions_for_effects(consumer_connection& database);

/// Compares the effects with the outside API's records. Makes the missing charges, and refunds repeated or revoked
/// charges. A charge with no effect is not refunded, because its handler may still commit.
awaitable<void> reconcile(sim::host& host, action_lister list_actions, external_api& outside, duration interval);

}  // namespace outboxlab::model::outbox
