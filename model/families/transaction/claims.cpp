#include "model/families/transaction/claims.hpp"

#include <algorithm>

namespace outboxlab::model::transaction {
namespace {

constexpr sim::event_kind aborted_late{"split", "though {node} has committed it"};
constexpr sim::event_kind committed_late{"split", "though {node} has aborted it"};
constexpr sim::event_kind half_done{"partial",
                                    "{message} stays half done: {node} has committed, and the rest never does"};
constexpr sim::event_kind unfinished{"stuck", "{message} stays unfinished at {node} for ever"};
constexpr sim::event_kind lost{"lost",
                               "{message} is committed, but a part never takes effect, and nobody is still trying"};
constexpr sim::event_kind phantom{"phantom", "though {message} is never decided to be committed"};
constexpr sim::event_kind repeated{"repeated", "for the second time"};

/// Makes a violation of the kind `cause`, naming the transaction and the node of the event at `witness`.
sim::judgement broken(const ledger& books, const sim::event_kind& cause, std::size_t witness,
                      ledger::position culprit = {}) {
  const sim::event& seen = books.history[witness];
  return sim::judgement::broken(
      {.kind = &cause, .message = seen.message, .value = static_cast<std::int64_t>(sim::number(seen.node))}, culprit);
}

}  // namespace

sim::judgement judge_atomic(const ledger& books) {
  for (const auto& [id, each] : books.accounts) {
    // Look first for two parts that disagree. That makes a clearer story than a part that disagrees with the decision.
    const ledger::position yes = each.applied ? each.applied : each.committed;
    const ledger::position no = each.discarded ? each.discarded : each.rolled_back;
    if (yes && no) {
      return broken(books, *yes < *no ? aborted_late : committed_late, std::min(*yes, *no), std::max(*yes, *no));
    }
    if (yes && books.ended && !each.pending && each.parts_applied != books.all_parts) {
      return broken(books, half_done, *yes);
    }
  }
  return {};
}

sim::judgement judge_terminates(const ledger& books) {
  for (const auto& [id, each] : books.accounts) {
    if (each.pending && books.ended) {
      return broken(books, unfinished, *each.pending);
    }
  }
  return {};
}

sim::judgement judge_at_least_once(const ledger& books) {
  for (const auto& [id, each] : books.accounts) {
    if (each.committed && books.ended && each.parts_applied != books.all_parts) {
      return each.pending ? broken(books, unfinished, *each.pending) : broken(books, lost, *each.committed);
    }
  }
  return {};
}

sim::judgement judge_no_phantom(const ledger& books) {
  for (const auto& [id, each] : books.accounts) {
    if (each.applied && !each.committed && books.ended) {
      return broken(books, phantom, *each.applied, each.applied);
    }
  }
  return {};
}

sim::judgement judge_effect_once(const ledger& books) {
  for (const auto& [id, each] : books.accounts) {
    if (each.applied_again) {
      return broken(books, repeated, *each.applied_again, each.applied_again);
    }
  }
  return {};
}

}  // namespace outboxlab::model::transaction
