#include "sim/run/execution.hpp"

#include "sim/core/misuse.hpp"
#include "sim/run/progress_watch.hpp"

namespace outboxlab::sim {

execution::execution(const model& subject, std::span<const fault> faults, scheduler_options options)
    : model_(subject),
      scheduler_(subject.nodes.size(), std::move(options)),
      injector_(
          scheduler_, faults,
          [this](const fault& what, node_id victim, message_id about) { deployment_->inject(what, victim, about); }),
      deployment_(subject.deploy(scheduler_)) {
  try {
    scheduler_.start_nodes(subject.spare_nodes);
  } catch (...) {
    scheduler_.halt();
    throw;
  }
  injector_.start();
}

void execution::submit(std::span<const request> requests) {
  deployment_->expect(requests);
  for (const request& each : requests) {
    scheduler_.disturbed_until(each.at);
    scheduler_.schedule(each.at, nullptr, [this, &each] { offer(each); });
  }
}

void execution::offer(const request& work) {
  scheduler_.quiet().changed();
  request keyed = work;
  keyed.key = model_.has_key_per_request ? to_id<key_id>(number(work.id) - 1) : work.key;
  deployment_->offer(keyed);
}

bool execution::run(const driver& pace) try {
  progress_watch progress;
  for (int stalled = 0; !pace.advance();) {
    const instant moved = pace.last_progress ? pace.last_progress() : progress.last_progress(scheduler_.events());
    const bool overdue = scheduler_.now() - std::max(moved, scheduler_.calm_from()) > model_.progress_timeout;
    stalled = overdue ? stalled + 1 : 0;
    if (stalled == pace.stretches_until_stuck) {
      break;
    }
    if (pace.go_on && !pace.go_on()) {
      return false;
    }
  }
  return true;
} catch (const misuse& cause) {
  const std::string who = cause.culprit ? model_.nodes[number(*cause.culprit)] : "an actor";
  throw misuse(who + ", at " + rounded_text(scheduler_.now()) + ": " + cause.what());
}

outcome execution::conclude(bool ended, run_detail wanted) {
  const std::size_t before_conclusion = scheduler_.events().size();
  deployment_->conclude();
  if (ended) {
    scheduler_.record({&events::end});
  }

  outcome result{.events = std::move(scheduler_.events()),
                 .sites = injector_.take_sites(),
                 .spans = scheduler_.spans().take(),
                 .tasks_run = scheduler_.tasks_run(),
                 .ended = ended};
  // Give the closing events the time of the last real event, not the clock's time. The clock depends on how much quiet
  // time was skipped, and the history's hash must not depend on that.
  const instant last = before_conclusion == 0 ? instant{} : result.events[before_conclusion - 1].time;
  for (event& each : std::span(result.events).subspan(before_conclusion)) {
    each.time = last;
  }
  for (std::size_t index = 0; index < model_.nodes.size(); ++index) {
    if (const node& each = scheduler_.at(to_id<node_id>(index)); each.uses_wall_clock()) {
      result.wall_clock_users.push_back(each.id());
    }
  }

  result.claims = model_.judge(result.events);
  for (judgement& each : result.claims) {
    if (!ended && each.outcome == verdict::holds) {
      each.outcome = verdict::inconclusive;
    }
    if (wanted == run_detail::evidence) {
      const bool violated = each.outcome == verdict::violated;
      result.evidence.push_back(violated ? deployment_->evidence(each.proof.what.message) : std::vector<std::string>{});
    }
  }
  return result;
}

}  // namespace outboxlab::sim
