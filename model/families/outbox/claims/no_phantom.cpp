#include "model/families/outbox/claims/claims.hpp"

namespace outboxlab::model::outbox {
namespace {

constexpr sim::event_kind phantom{"phantom", "{message} has taken effect, but its transaction is not committed"};

}  // namespace

void no_phantom(const ledger& books, breaches& found) {
  for (const ledger::account& each : books.accounts) {
    if (each.applied != 0 && !each.committed) {
      found.add_if(books.ended || each.rolled_back, {&phantom, each.id});
    }
  }
}

}  // namespace outboxlab::model::outbox
