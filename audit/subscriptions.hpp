#pragma once

#include "audit/logged_history.hpp"
#include "model/families/outbox/claims/ledger.hpp"

namespace outboxlab::audit {

/// Records in the ledger which groups must receive each message. Adds a warning or an inconclusive reason where that is
/// unclear. With several topics, a group must receive the topics that it has consumed from or subscribed to. A group
/// with no such topic must receive all of them.
void assign_readers(logged_history& log, model::outbox::ledger& books);

}  // namespace outboxlab::audit
