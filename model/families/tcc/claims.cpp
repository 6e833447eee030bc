#include "model/families/tcc/claims.hpp"

#include "model/families/tcc/events.hpp"

namespace outboxlab::model::tcc {
namespace {

constexpr sim::event_kind empty_cancel{"empty-cancel", "but no Try has reserved one here: stock out of nothing"};
constexpr sim::event_kind repeated_cancel{"repeated-cancel", "for the second time: stock out of nothing"};
constexpr sim::event_kind not_undone{"not-undone",
                                     "{message} is cancelled, but what {node} did outside is never undone"};

struct balance {
  bool tried = false;
  int reserved = 0;
  int outside = 0;
};

sim::judgement judge_cancels(const transaction::ledger& books) {
  boost::container::flat_map<std::pair<sim::message_id, sim::node_id>, balance> balances;
  for (std::size_t index = 0; index < books.history.size(); ++index) {
    const sim::event& each = books.history[index];
    const std::pair branch(each.message, each.node);
    if (each.is(events::reserved)) {
      balances[branch].tried = true;
      ++balances[branch].reserved;
    } else if (each.is(events::released) && --balances[branch].reserved < 0) {
      return sim::judgement::broken({balances[branch].tried ? &repeated_cancel : &empty_cancel, each.message}, index);
    } else if (each.is(events::acted_outside)) {
      ++balances[branch].outside;
    } else if (each.is(events::undid_outside)) {
      --balances[branch].outside;
    }
  }
  for (const auto& [branch, left] : balances) {
    const auto account = books.accounts.find(branch.first);
    if (books.ended && left.outside > 0 && account != books.accounts.end() && account->second.rolled_back) {
      return sim::judgement::broken({.kind = &not_undone,
                                     .message = branch.first,
                                     .value = static_cast<std::int64_t>(sim::number(branch.second))});
    }
  }
  return {};
}

sim::judgement or_else_cancels(const sim::judgement& general, const transaction::ledger& books) {
  return general.outcome == sim::verdict::holds ? judge_cancels(books) : general;
}

}  // namespace

sim::judgement judge_atomic_with_cancel(const transaction::ledger& books) {
  return or_else_cancels(judge_atomic(books), books);
}

sim::judgement judge_no_phantom_with_cancel(const transaction::ledger& books) {
  return or_else_cancels(judge_no_phantom(books), books);
}

}  // namespace outboxlab::model::tcc
