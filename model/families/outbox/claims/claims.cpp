#include "model/families/outbox/claims/claims.hpp"

#include <algorithm>
#include <array>

namespace outboxlab::model::outbox {
namespace {

struct checked_claim {
  sim::claim what;
  void (*check)(const ledger&, breaches&);
};

constexpr std::array<checked_claim, 12> table{{
    {{"at-least-once", "every committed message takes effect in every group"}, at_least_once},
    {{"accounted-for", "every committed message takes effect, or is parked or dead-lettered"}, accounted_for},
    {{"no-phantom", "nothing takes effect for a transaction that did not commit"}, no_phantom},
    {{"effect-once", "no message takes effect twice in a group"}, effect_once},
    {{"key-order", "a key's effects never go backwards in commit order"}, key_order},
    {{"global-order", "effects never go backwards in commit order, across all keys"}, global_order},
    {{"publish-once", "the broker stores no message twice"}, publish_once},
    {{"external-once", "the outside API ends up having acted exactly once for each request that took effect"},
     external_once},
    {{"dead-letters-seen", "a person is alerted to every dead letter"}, dead_letters_seen},
    {{"latest-wins", "each key ends in the state of its last commit"}, latest_wins},
    {{"no-orphan-action", "the outside API has not acted, or has undone it, for a request that never took effect"},
     no_orphan_action},
    {{"consistent", "every request ends in one of the system's outcomes"}, consistent},
}};

}  // namespace

const std::vector<sim::claim>& claims() {
  static const std::vector<sim::claim> all = [] {
    std::vector<sim::claim> listed;
    std::ranges::transform(table, std::back_inserter(listed), &checked_claim::what);
    return listed;
  }();
  return all;
}

std::vector<sim::judgement> judge(const sim::history& events, const sagas::system& whole) {
  ledger books(events, whole);
  if (whole.has_rules()) {
    books.assign_hops();
  }
  std::vector<sim::judgement> verdicts(table.size());
  std::ranges::transform(table, verdicts.begin(), [&books](const checked_claim& each) {
    breaches found;
    each.check(books, found);
    return found.first;
  });
  return verdicts;
}

breaches all_breaches(const ledger& books, std::size_t claim) {
  breaches found{.messages = std::vector<message_id>()};
  table.at(claim).check(books, found);
  std::ranges::sort(*found.messages);
  found.messages->erase(std::ranges::unique(*found.messages).begin(), found.messages->end());
  return found;
}

}  // namespace outboxlab::model::outbox
