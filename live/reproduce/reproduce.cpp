#include "live/reproduce/reproduce.hpp"

#include <fmt/format.h>

#include "live/reproduce/call_order.hpp"
#include "live/reproduce/limits.hpp"
#include "live/reproduce/real_servers.hpp"
#include "model/families/outbox/events.hpp"
#include "scenarios/analysis/check.hpp"
#include "sim/run/progress_watch.hpp"

namespace outboxlab::live {
namespace {

bool is_pending(const sim::event& fact) { return fact.is(events::pending) || fact.is(events::pending_in_group); }

void run_to_end(real_servers& real, const outbox_model& design, instant expected, const progress& report) {
  real_time& scheduler = real.scheduler();
  sim::progress_watch watch(design.progress_timeout());
  const auto finished = [&] {
    const bool quiet =
        scheduler.now() > std::max(scheduler.calm_from(), scheduler.last_activity()) + quiet_spell(design.config());
    return (quiet && !real.queues().has_work() && std::ranges::none_of(real.tables().facts(), is_pending)) ||
           watch.stuck(scheduler.events(), scheduler.now(), scheduler.calm_from());
  };
  scheduler.start();
  while (scheduler.call_order().sequencing() || !finished()) {
    report(fmt::format("running: {} s of about {} s", scheduler.now() / 1s,
                       (expected + quiet_spell(design.config())) / 1s + 1));
    scheduler.run_for(100ms);
    scheduler.call_order().give_up_if_overdue();
  }
}

std::size_t count_of(const sim::history& facts, const sim::event_kind& kind, std::optional<message_id> about = {}) {
  return static_cast<std::size_t>(std::ranges::count_if(
      facts, [&](const sim::event& each) { return each.is(kind) && about.value_or(each.message) == each.message; }));
}

/// The history gives the order of things, but it counts only as far as the servers bear it out.
void compare_with_servers(const sim::history& recorded, const sim::history& stored, const sim::labels& names,
                          scenarios::report& summary) {
  std::map<std::tuple<std::string_view, message_id, std::uint16_t>, std::pair<int, int>> counts;
  for (const sim::event_kind* kind :
       {&events::committed, &events::published, &events::applied, &events::parked, &events::dead_lettered}) {
    for (const auto& [facts, side] :
         {std::pair(&recorded, &std::pair<int, int>::first), std::pair(&stored, &std::pair<int, int>::second)}) {
      for (const sim::event& each : *facts) {
        if (each.is(*kind)) {
          ++(counts[{kind->name, each.message, each.group}].*side);
        }
      }
    }
  }
  for (const auto& [fact, count] : counts) {
    if (count.first != count.second) {
      summary.cast_doubt(fmt::format(
          "the history has {} {} {}, but the servers show {}", names.label(std::get<1>(fact)), std::get<0>(fact),
          scenarios::counted(static_cast<std::uint64_t>(count.first), "time"), count.second));
    }
  }
  summary.coverage.push_back(fmt::format("Read back from the servers: {}, {} and {}.",
                                         scenarios::counted(count_of(stored, events::committed), "committed message"),
                                         scenarios::counted(count_of(stored, events::published), "broker message"),
                                         scenarios::counted(count_of(stored, events::applied), "effect")));
}

void report_call_order(const sequencer& call_order, const outbox_model& design, scenarios::report& summary) {
  if (call_order.followed() == call_order.calls().size()) {
    summary.coverage.push_back(fmt::format("All {} of the simulated run reached the servers, in its order.",
                                           scenarios::counted(call_order.followed(), "call")));
    return;
  }
  const sequenced_call& missed = call_order.calls()[call_order.followed()];
  summary.warnings.push_back(
      fmt::format("the real run left the simulated one after {} of its {} calls, and went on freely: at {} in the "
                  "model, {} made a call ({}) that did not come; on a busy machine, try again",
                  call_order.followed(), call_order.calls().size(), sim::rounded_text(missed.time),
                  design.nodes()[number(missed.call.client)], missed.call.what->request.name));
}

std::vector<std::string> evidence_of(message_id about, postgres::schema& tables, const sim::history& stored) {
  std::vector<std::string> found = tables.evidence(about);
  found.insert(found.begin() + 1, fmt::format("broker copies: {}", count_of(stored, events::published, about)));
  found.push_back(fmt::format("dead letters: {}", count_of(stored, events::dead_lettered, about)));
  return found;
}

}  // namespace

scenarios::replayed reproduce(const scenarios::scenario& subject, const outbox_model& design,
                              const scenarios::replayed& simulated, const addresses& where, const progress& report) {
  const sim::plan& planned = simulated.planned;
  const instant last_event = simulated.ran.events.back().time;
  real_servers real(design.config(), where, planned.faults, call_order_of(design, planned, last_event));
  real.add_services(planned.requests);
  real.add_relays();
  real.add_consumers();
  run_to_end(real, design, last_event, report);

  sim::history stored = real.tables().facts();
  std::ranges::copy(real.queues().take_facts(), std::back_inserter(stored));
  sim::outcome ran{.events = real.scheduler().events(), .ended = true};
  std::ranges::copy_if(stored, std::back_inserter(ran.events), is_pending);
  ran.events.push_back({&sim::events::end});
  for (sim::event& each : std::span(ran.events).subspan(real.scheduler().events().size())) {
    each.time = real.scheduler().events().back().time;
  }
  ran.claims = design.judge(ran.events);
  for (const sim::judgement& each : ran.claims) {
    const bool violated = each.outcome == sim::verdict::violated;
    ran.evidence.push_back(violated ? evidence_of(each.proof.what.message, real.tables(), stored)
                                    : std::vector<std::string>());
  }

  scenarios::report summary = scenarios::report_of_run(subject, planned, ran);
  summary.events = ran.events.size();
  if (subject.recorded && subject.recorded->history_hash != simulated.summary.history_hash) {
    summary.warnings.push_back(
        fmt::format("even in the model this is not the recorded run; unless you are trying a remedy, `check` again "
                    "with these settings for a counterexample to {}",
                    subject.recorded->claim));
  }
  for (std::size_t index = 0; index < summary.claims.size(); ++index) {
    summary.claims[index].simulated = simulated.ran.claims[index].outcome;
  }
  report_call_order(real.scheduler().call_order(), design, summary);
  compare_with_servers(ran.events, stored, subject.names, summary);
  return {planned, std::move(ran), std::move(summary)};
}

}  // namespace outboxlab::live
