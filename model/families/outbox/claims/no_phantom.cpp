#include "model/families/outbox/claims/claims.hpp"

namespace outboxlab::model::outbox {
namespace {

constexpr sim::event_kind phantom{"phantom", "{message} has taken effect, but its transaction is not committed"};

}  // namespace

sim::judgement no_phantom(const ledger& books) {
  sim::judgement so_far;
  for (const ledger::account& each : books.accounts) {
    if (each.applied == 0 || each.committed) {
      continue;
    }
    if (books.ended || each.rolled_back) {
      return sim::judgement::broken({&phantom, each.id});
    }
    so_far.outcome = sim::verdict::inconclusive;
  }
  return so_far;
}

}  // namespace outboxlab::model::outbox
