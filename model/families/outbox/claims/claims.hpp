#pragma once

#include "model/families/outbox/claims/breaches.hpp"
#include "sim/core/claim.hpp"

namespace outboxlab::model::outbox {

void at_least_once(const ledger& books, breaches& found);
void accounted_for(const ledger& books, breaches& found);
void no_phantom(const ledger& books, breaches& found);
void effect_once(const ledger& books, breaches& found);
void key_order(const ledger& books, breaches& found);
void global_order(const ledger& books, breaches& found);
void publish_once(const ledger& books, breaches& found);
void external_once(const ledger& books, breaches& found);
void dead_letters_seen(const ledger& books, breaches& found);
void latest_wins(const ledger& books, breaches& found);
void no_orphan_action(const ledger& books, breaches& found);
void consistent(const ledger& books, breaches& found);

const std::vector<sim::claim>& claims();

/// Judges a history by each claim, in the order of `claims()`. If `whole` is given, the history must use its ids.
std::vector<sim::judgement> judge(const sim::history& events, const sagas::system& whole = *sagas::single_hop());

/// Judges the claim at this position of `claims()`. Lists each message that breaks the claim, without duplicates.
breaches all_breaches(const ledger& books, std::size_t claim);

}  // namespace outboxlab::model::outbox
