#pragma once

#include "model/families/outbox/claims/ledger.hpp"
#include "sim/core/claim.hpp"

namespace outboxlab::model::outbox {

sim::judgement at_least_once(const ledger& books);
sim::judgement accounted_for(const ledger& books);
sim::judgement no_phantom(const ledger& books);
sim::judgement effect_once(const ledger& books);
sim::judgement key_order(const ledger& books);
sim::judgement global_order(const ledger& books);
sim::judgement publish_once(const ledger& books);
sim::judgement external_once(const ledger& books);
sim::judgement dead_letters_seen(const ledger& books);
sim::judgement latest_wins(const ledger& books);
sim::judgement no_orphan_action(const ledger& books);

const std::vector<sim::claim>& claims();

/// In the order of `claims()`.
std::vector<sim::judgement> judge(const sim::history& events);

}  // namespace outboxlab::model::outbox
