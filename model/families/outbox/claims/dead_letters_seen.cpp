#include "model/families/outbox/claims/claims.hpp"

namespace outboxlab::model::outbox {
namespace {

constexpr sim::event_kind unseen{"unseen", "{message} lies in the dead-letter queue, and nobody is ever told"};

}  // namespace

void dead_letters_seen(const ledger& books, breaches& found) {
  for (const ledger::account& each : books.accounts) {
    if ((each.dead_lettered & ~each.alerted) != 0) {
      found.add_if(books.ended, {&unseen, each.id});
    }
  }
}

}  // namespace outboxlab::model::outbox
