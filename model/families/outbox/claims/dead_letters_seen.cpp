#include "model/families/outbox/claims/claims.hpp"

namespace outboxlab::model::outbox {
namespace {

constexpr sim::event_kind unseen{"unseen", "{message} lies in the dead-letter queue, and nobody is ever told"};

}  // namespace

sim::judgement dead_letters_seen(const ledger& books) {
  for (const ledger::account& each : books.accounts) {
    if ((each.dead_lettered & ~each.alerted) != 0) {
      return books.ended ? sim::judgement::broken({&unseen, each.id}) : sim::judgement{sim::verdict::inconclusive};
    }
  }
  return {};
}

}  // namespace outboxlab::model::outbox
