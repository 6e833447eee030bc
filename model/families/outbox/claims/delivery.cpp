// at-least-once and accounted-for: they differ only in what they excuse.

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

const fate& fate_of(const ledger::account& message, std::uint64_t group) {
  if ((message.dead_lettered & group) != 0) {
    return dead_lettered;
  }
  if (message.parked) {
    return parked;
  }
  return message.pending || (message.pending_in & group) != 0 ? stuck : lost;
}

template <class Excused>
sim::judgement delivered(const ledger& books, Excused excused) {
  for (const ledger::account& each : books.accounts) {
    const std::uint64_t missing = each.committed ? books.groups & ~each.applied & ~excused(each) : 0;
    if (missing == 0) {
      continue;
    }
    if (!books.ended) {
      return {sim::verdict::inconclusive};
    }
    const auto group = static_cast<std::uint16_t>(std::countr_zero(missing));
    const fate& met = fate_of(each, std::uint64_t{1} << group);
    return sim::judgement::broken({.kind = std::has_single_bit(books.groups) ? &met.alone : &met.among_groups,
                                   .message = each.id,
                                   .group = group});
  }
  return {};
}

}  // namespace

sim::judgement at_least_once(const ledger& books) {
  return delivered(books, [](const ledger::account& /*message*/) { return std::uint64_t{0}; });
}

sim::judgement accounted_for(const ledger& books) {
  return delivered(
      books, [](const ledger::account& message) { return message.parked ? ~std::uint64_t{0} : message.dead_lettered; });
}

}  // namespace outboxlab::model::outbox
