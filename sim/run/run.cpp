#include "sim/run/run.hpp"

#include "sim/core/misuse.hpp"
#include "sim/kernel/scheduler.hpp"
#include "sim/run/progress_watch.hpp"

namespace outboxlab::sim {
namespace {

bool advance_watched(scheduler& scheduler, const deployment& built, std::uint64_t steps, const run_options& options) {
  bool ended = false;
  for (std::uint64_t step = 0; step < steps && !ended; ++step) {
    const std::size_t before = scheduler.events().size();
    ended = scheduler.advance(1);
    if (scheduler.events().size() > before) {
      options.watch(built, scheduler.events());
    }
  }
  return ended;
}

bool run_to_end(scheduler& scheduler, const model& design, const deployment& built, const run_options& options) try {
  constexpr std::uint64_t steps_between_looks = 512;
  progress_watch progress(design.progress_timeout());
  for (std::uint64_t spent = 0; spent < options.budget; spent += steps_between_looks) {
    const bool ended = options.watch ? advance_watched(scheduler, built, steps_between_looks, options)
                                     : scheduler.advance(steps_between_looks);
    if (ended || progress.stuck(scheduler.events(), scheduler.now(), scheduler.calm_from())) {
      return true;
    }
  }
  return false;
} catch (const misuse& cause) {
  const std::string who = cause.culprit ? design.nodes()[number(*cause.culprit)] : "an actor";
  throw misuse(who + ", at " + rounded_text(scheduler.now()) + ": " + cause.what());
}

/// Coroutines refer to the world, so they must go first, also when an actor throws.
struct halt_first {
  scheduler& scheduler;
  ~halt_first() { scheduler.halt(); }
};

}  // namespace

bool outcome::fired(std::size_t fault) const {
  return std::ranges::any_of(events, [fault](const event& each) {
    return each.is(events::fault) && static_cast<std::size_t>(each.value) == fault;
  });
}

outcome run(const model& design, const plan& planned, const run_options& options) {
  scheduler scheduler(design.nodes().size(), planned.faults,
                      {.skip_quiet_time = options.skip_quiet_time, .tap = options.tap});
  const std::unique_ptr<deployment> built = design.build(scheduler);
  const halt_first guard{scheduler};
  scheduler.faults().on_deployment_fault([&built](const fault& what, message_id about) { built->strike(what, about); });
  if (options.watch) {
    scheduler.spans().switch_on();
  }
  scheduler.start();
  for (const request& each : planned.requests) {
    scheduler.disturbed_until(each.at);
    scheduler.at(each.at, nullptr, [&] {
      scheduler.quiet().changed();
      built->offer(each);
    });
  }

  const bool ended = run_to_end(scheduler, design, *built, options);
  const std::size_t before_conclusion = scheduler.events().size();
  built->conclude();
  if (ended) {
    scheduler.record({&events::end});
  }

  outcome result;
  result.events = std::move(scheduler.events());
  // When the simulator noticed the end is no fact about the run.
  const instant last = before_conclusion == 0 ? instant{} : result.events[before_conclusion - 1].time;
  for (event& each : std::span(result.events).subspan(before_conclusion)) {
    each.time = last;
  }
  result.sites = scheduler.faults().take_sites();
  result.spans = scheduler.spans().take();
  result.ended = ended;
  result.tasks_run = scheduler.tasks_run();
  for (std::size_t index = 0; index < design.nodes().size(); ++index) {
    if (const node& each = scheduler.at(to_id<node_id>(index)); each.uses_wall_clock()) {
      result.wall_clock_users.push_back(each.id());
    }
  }
  result.claims = design.judge(result.events);
  for (judgement& each : result.claims) {
    if (!ended && each.outcome == verdict::holds) {
      each.outcome = verdict::inconclusive;
    }
    if (options.gather_evidence) {
      const bool violated = each.outcome == verdict::violated;
      result.evidence.push_back(violated ? built->evidence(each.proof.what.message) : std::vector<std::string>{});
    }
  }
  return result;
}

}  // namespace outboxlab::sim
