// The claims at-least-once and accounted-for. They differ only in which undelivered messages they accept.

#include <bit>

#include "model/families/outbox/claims/claims.hpp"

namespace outboxlab::model::outbox {
namespace {

struct fate {
  sim::event_kind alone;
  sim::event_kind among_groups;
};

constexpr fate lost{{"lost", "{message} is lost: it never takes effect, and nothing is left to deliver it"},
                    {"lost", "{message} is lost to {group}: it never takes effect, and nothing is left to deliver it"}};
constexpr fate stuck{{"stuck", "{message} is stuck: it is still waiting, and nothing makes progress"},
                     {"stuck", "{message} is stuck for {group}: it is still waiting, and nothing makes progress"}};
constexpr fate parked{{"parked", "{message} stays parked, and never takes effect"},
                      {"parked", "{message} stays parked, and never takes effect for {group}"}};
constexpr fate dead_lettered{{"dead-lettered", "{message} stays a dead letter, and never takes effect"},
                             {"dead-lettered", "{message} stays a dead letter, and never takes effect for {group}"}};

constexpr fate held_up{{"stuck", "{message} waits behind {other} for ever"},
                       {"stuck", "{message} waits behind {other} for ever in {group}"}};
constexpr fate superseded{
    {"superseded", "{message} is superseded: a newer version came first, so it never takes effect"},
    {"superseded", "{message} is superseded in {group}: a newer version came first, so it never takes effect"}};

const fate& fate_of(const ledger::account& message, std::uint64_t group) {
  if ((message.dead_lettered & group) != 0) {
    return dead_lettered;
  }
  if (message.parked) {
    return parked;
  }
  if (message.pending || (message.pending_in & group) != 0) {
    return stuck;
  }
  return message.outdated ? superseded : lost;
}

bool is_set_aside(const fate& met) { return &met == &dead_lettered || &met == &parked || &met == &superseded; }

/// Chooses the message and the group that a verdict names. One that is lost or stuck comes before one that the design
/// has set aside, as that may be accepted. Then a healthy message comes first, as it is no surprise that one which
/// keeps failing is missing.
template <class Missing>
std::pair<const ledger::account*, std::uint16_t> worst_off(const ledger& books, Missing missing_in) {
  std::pair<const ledger::account*, std::uint16_t> worst{};
  std::pair<bool, bool> least_rank;
  for (const ledger::account& each : books.accounts) {
    for (std::uint64_t groups = missing_in(each); groups != 0; groups &= groups - 1) {
      const auto group = static_cast<std::uint16_t>(std::countr_zero(groups));
      const std::pair<bool, bool> rank{is_set_aside(fate_of(each, std::uint64_t{1} << group)), each.failed};
      if (worst.first == nullptr || rank < least_rank) {
        worst = {&each, group};
        least_rank = rank;
      }
    }
  }
  return worst;
}

/// Checks that each committed message took effect, unless `excused`.
template <class Excused>
void delivered(const ledger& books, breaches& found, Excused excused) {
  const auto missing_in = [&](const ledger::account& each) {
    return each.committed ? books.owing(each) & ~each.applied & ~each.ignored & ~excused(each) : 0;
  };
  const auto first = std::ranges::find_if(books.accounts, missing_in);
  if (first == books.accounts.end()) {
    return;
  }
  if (!books.ended) {
    found.first.outcome = sim::verdict::inconclusive;
    return;
  }
  const auto [named, group] = worst_off(books, missing_in);
  const ledger::account& victim = *named;
  const std::uint64_t bit = std::uint64_t{1} << group;
  const bool behind_first = &victim != &*first && &fate_of(victim, bit) == &stuck && &fate_of(*first, bit) == &stuck &&
                            victim.sender == first->sender;
  const fate& met = behind_first ? held_up : fate_of(victim, bit);
  const bool waits_in_outbox = victim.pending && (&met == &stuck || &met == &held_up);
  found.add({.kind = std::has_single_bit(books.groups) || waits_in_outbox ? &met.alone : &met.among_groups,
             .message = victim.id,
             .other = behind_first ? first->id : message_id::none,
             .group = group});
  if (is_set_aside(met)) {
    found.first.proof.how = "";
  }
  for (const ledger::account& each : books.accounts) {
    if (missing_in(each) != 0) {
      found.add({.message = each.id});
    }
  }
}

}  // namespace

void at_least_once(const ledger& books, breaches& found) {
  delivered(books, found, [](const ledger::account& /*message*/) { return std::uint64_t{0}; });
}

void accounted_for(const ledger& books, breaches& found) {
  delivered(books, found,
            [](const ledger::account& message) { return message.parked ? ~std::uint64_t{0} : message.dead_lettered; });
}

}  // namespace outboxlab::model::outbox
