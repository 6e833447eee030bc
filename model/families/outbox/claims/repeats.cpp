// The claims effect-once and publish-once. They are the same rule, on different events.

#include <boost/container/small_vector.hpp>

#include "model/families/outbox/claims/claims.hpp"

namespace outboxlab::model::outbox {
namespace {

constexpr sim::event_kind repeated_effect{"repeated", "for the second time"};
constexpr sim::event_kind second_copy{"duplicated", "a second copy in the broker"};

void once_per_group(const ledger& books, breaches& found, const std::vector<ledger::entry>& entries,
                    const sim::event_kind& cause) {
  boost::container::small_vector<std::uint64_t, 16> seen(books.accounts.size());
  for (const auto& [index, account] : entries) {
    const sim::event& each = books.history[index];
    const std::uint64_t group = std::uint64_t{1} << each.group;
    if ((std::exchange(seen[account], seen[account] | group) & group) != 0) {
      found.add({.kind = &cause, .message = each.message, .group = each.group}, index);
    }
  }
}

}  // namespace

void effect_once(const ledger& books, breaches& found) { once_per_group(books, found, books.effects, repeated_effect); }

void publish_once(const ledger& books, breaches& found) { once_per_group(books, found, books.publishes, second_copy); }

}  // namespace outboxlab::model::outbox
