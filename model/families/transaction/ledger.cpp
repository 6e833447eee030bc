#include "model/families/transaction/ledger.hpp"

#include "model/families/transaction/events.hpp"

namespace outboxlab::model::transaction {

ledger::ledger(const sim::history& events) : history(events) {
  for (std::size_t index = 0; index < events.size(); ++index) {
    const sim::event& each = events[index];
    const auto note = [&](position account::*first) {
      position& known = accounts[each.message].*first;
      known = known.value_or(index);
    };
    if (each.is(facts::applied)) {
      const std::uint32_t part = 1U << each.group;
      const bool again = (accounts[each.message].parts_applied & part) != 0;
      accounts[each.message].parts_applied |= part;
      note(again ? &account::applied_again : &account::applied);
    } else if (each.is(facts::discarded)) {
      note(&account::discarded);
    } else if (each.is(facts::committed)) {
      note(&account::committed);
    } else if (each.is(facts::rolled_back)) {
      note(&account::rolled_back);
    } else if (each.is(facts::pending)) {
      note(&account::pending);
    } else if (each.is(facts::has_parts)) {
      all_parts = (1U << each.value) - 1;
    } else if (each.is(sim::events::end)) {
      ended = true;
    }
  }
}

}  // namespace outboxlab::model::transaction
