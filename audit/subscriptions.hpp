#pragma once

#include "audit/logged_history.hpp"
#include "model/families/outbox/claims/ledger.hpp"

namespace outboxlab::audit {

/// Says in the ledger which groups owe which messages, and adds to the log's warnings and doubts what is unclear.
/// With several topics, a group owes those that it has consumed from or is said to subscribe to; and all, if none.
void assign_readers(logged_history& log, model::outbox::ledger& books);

}  // namespace outboxlab::audit
