// The claim non-blocking. A participant is blocked if it stays in doubt for the whole `allowance`, while the
// coordinator is down and no fault begins or ends. A participant is exempt if it crashed or paused after preparing.

#include <algorithm>
#include <span>

#include "model/families/transaction/claims.hpp"
#include "model/families/transaction/events.hpp"

namespace outboxlab::model::transaction {
namespace {

constexpr sim::event_kind blocked{"blocked",
                                  "{node} is healthy, yet cannot finish {message} while the coordinator is down"};

bool wakes(const sim::event& each) { return each.is(sim::events::restarted) || each.is(sim::events::resumed); }

bool disturbs(const sim::event& each) {
  return each.is(sim::events::fault) || each.is(sim::events::reconnected) || wakes(each);
}

/// Returns the coordinator's latest crash if the coordinator is still down after the event `each`. Otherwise null.
const sim::event* outage_after(const sim::event& each, const sim::event* outage) {
  if (each.is(facts::coordinator_down)) {
    return &each;
  }
  return outage != nullptr && each.node == outage->node && each.is(sim::events::restarted) ? nullptr : outage;
}

/// If a participant stays in doubt for too long, returns the last notable thing that it has done by then. `rest` begins
/// with the event in which it prepares.
const sim::event* stays_in_doubt(std::span<const sim::event> rest, const sim::event* outage) {
  const sim::event& vote = rest.front();
  const auto wakes_here = [&vote](const sim::event& each) { return each.node == vote.node && wakes(each); };
  sim::instant calm_since = vote.time;
  const sim::event* latest = &vote;
  for (const sim::event& each : rest) {
    if (outage != nullptr && each.time - calm_since > sim::duration{outage->value}) {
      return latest;
    }
    const bool decides = each.message == vote.message && (each.is(facts::applied) || each.is(facts::discarded));
    if (each.node == vote.node && (decides || (each.is(sim::events::fault) && std::ranges::any_of(rest, wakes_here)))) {
      return nullptr;
    }
    latest = each.node == vote.node && each.message == vote.message && each.kind->matters == sim::weight::notable
                 ? &each
                 : latest;
    calm_since = disturbs(each) ? each.time : calm_since;
    outage = outage_after(each, outage);
  }
  return nullptr;
}

}  // namespace

sim::judgement judge_non_blocking(const ledger& books) {
  const sim::event* outage = nullptr;
  for (std::size_t index = 0; index < books.history.size(); ++index) {
    const sim::event& each = books.history[index];
    outage = outage_after(each, outage);
    if (const sim::event* latest =
            each.is(facts::prepared) ? stays_in_doubt(std::span(books.history).subspan(index), outage) : nullptr) {
      return sim::judgement::broken(
          {.kind = &blocked, .message = each.message, .value = static_cast<std::int64_t>(sim::number(each.node))},
          static_cast<std::size_t>(latest - books.history.data()));
    }
  }
  return {};
}

}  // namespace outboxlab::model::transaction
