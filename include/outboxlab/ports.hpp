#pragma once

// The database and broker interfaces that your own relay or consumer uses.

#include "model/families/outbox/events.hpp"
#include "model/families/outbox/own_actors.hpp"
#include "model/families/outbox/points.hpp"
#include "outboxlab/actor.hpp"

namespace outboxlab {

using model::message;

using model::outbox::batch;
using model::outbox::outbox_row;
using model::outbox::relay_context;
using model::outbox::row_locking;
using model::outbox::scan_query;
using model::outbox::settlement;

using model::deliveries;
using model::delivery;
using model::outbox::consumer_context;
using model::outbox::novelty;

/// The points of the built-in actors. If your actors pass these points, the same [[inject]] entries work for them.
namespace points {
using model::outbox::points::consumer_after_commit;
using model::outbox::points::consumer_after_receive;
using model::outbox::points::consumer_before_commit;
using model::outbox::points::relay_after_fetch;
using model::outbox::points::relay_after_mark;
using model::outbox::points::relay_after_publish;
}  // namespace points

/// The events that the servers record, for use in your own claims.
namespace events {
using model::outbox::events::applied;
using model::outbox::events::committed;
using model::outbox::events::dead_lettered;
using model::outbox::events::published;
using model::outbox::events::rolled_back;
}  // namespace events

}  // namespace outboxlab
