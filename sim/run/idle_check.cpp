#include "sim/run/idle_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/core/story.hpp"
#include "sim/run/execution.hpp"

namespace outboxlab::sim {
namespace {

struct observation {
  history events;
  std::vector<site> sites;
  /// The history is complete up to this moment.
  instant until;
  instant first_meeting_of_repeats;
};

observation observe(const model& subject, const plan& planned, idling mode, std::uint64_t tasks) {
  execution running(subject, planned.faults, {.idle = mode});
  running.submit(planned.requests);
  scheduler& tasks_run = running.scheduler();
  const bool over = tasks_run.advance(tasks);
  return {tasks_run.events(), running.sites(), over ? never : tasks_run.now(), tasks_run.quiet().first_meeting()};
}

/// Ties each fault to the time at which the skipping run injected it. A run without skipping also counts the passes of
/// repeated turns, so `nth` alone would pick a different pass.
plan pinned(plan planned, const observation& skipping) {
  for (fault& each : planned.faults) {
    if (each.at == nullptr) {
      continue;
    }
    std::vector<instant> passes;
    for (const site& here : skipping.sites) {
      if (each.is_addressed_to(*here.at, here.message, here.passer, here.server)) {
        passes.push_back(here.time);
      }
    }
    each.time = passes.size() >= each.nth ? passes[each.nth - 1] : never;
    each.nth -= static_cast<std::uint32_t>(std::ranges::lower_bound(passes, each.time) - passes.begin());
  }
  return planned;
}

auto identity_of(const event& what) { return std::tuple(what.kind->id, what.node, what.message, what.group); }

/// Keeps the progress events, and the first occurrence of every other event. Skipping may leave out the rest.
history landmarks(const history& events, instant until) {
  history kept;
  std::set<decltype(identity_of({}))> seen;
  std::ranges::copy_if(events, std::back_inserter(kept), [&](const event& each) {
    return each.time < until && (seen.insert(identity_of(each)).second || each.kind->fact().progress);
  });
  return kept;
}

}  // namespace

std::optional<std::string> what_skipping_changes(const model& subject, const plan& planned, std::uint64_t tasks) {
  const observation skipping = observe(subject, planned, idling::skip, tasks);
  const observation plain = observe(subject, pinned(planned, skipping), idling::plain_sleep, tasks);
  // Compare only up to the end of the first pause. A loop repeats its request to a paused server, and skipping keeps
  // only the first few requests and the last. Without skipping the server handles them all, which shifts later events.
  const auto resumed =
      std::ranges::find_if(skipping.events, [](const event& each) { return each.is(events::resumed); });
  const instant until =
      std::min({skipping.until, plain.until, resumed != skipping.events.end() ? resumed->time : never});
  const history skipped = landmarks(skipping.events, until);
  const history taken = landmarks(plain.events, until);
  const auto [in_skipped, in_taken] = std::ranges::mismatch(skipped, taken, [](const event& one, const event& other) {
    return one.time == other.time && identity_of(one) == identity_of(other);
  });
  if (in_skipped == skipped.end() && in_taken == taken.end()) {
    return std::nullopt;
  }
  const bool plain_first =
      in_skipped == skipped.end() || (in_taken != taken.end() && in_taken->time <= in_skipped->time);
  const event& odd = plain_first ? *in_taken : *in_skipped;
  // Two repeated turns that meet at a lock delay each other only without skipping. That is not an actor's mistake.
  if (observe(subject, planned, idling::take_every_turn, tasks).first_meeting_of_repeats <= odd.time) {
    return std::nullopt;
  }
  return fmt::format(
      "at {}, {} {} only if idle turns are {}", rounded_text(odd.time), subject.nodes[number(odd.node)],
      odd.kind->wording.empty() ? "records " + std::string(odd.kind->name) : describe(odd, planned, {subject.nodes}),
      plain_first ? "all taken" : "skipped");
}

}  // namespace outboxlab::sim
