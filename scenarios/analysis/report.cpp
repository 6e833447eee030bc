#include "scenarios/analysis/report.hpp"

#include <fmt/format.h>

#include <ranges>

#include "scenarios/analysis/excusing.hpp"

namespace outboxlab::scenarios {

bool claim_report::add_cause(const std::string& cause, const acceptance* matching) {
  if (matching == nullptr && std::ranges::count(new_causes, cause) == 0) {
    new_causes.push_back(cause);
  } else if (matching != nullptr && std::ranges::count(accepted, matching->cause, &acceptance::cause) == 0) {
    accepted.push_back(*matching);
  }
  return matching != nullptr;
}

standing claim_report::against_expectation() const {
  if (strict && !breaks_if.empty()) {
    return standing::differs;
  }
  if ((expected.value_or(verdict) == verdict || is_accepted()) && simulated.value_or(verdict) == verdict) {
    return standing::as_expected;
  }
  return verdict == sim::verdict::inconclusive ? standing::inconclusive : standing::differs;
}

standing report::overall() const {
  standing worst = is_inconclusive ? standing::inconclusive : standing::as_expected;
  for (const claim_report& each : claims) {
    worst = std::max(worst, each.against_expectation());
  }
  return worst;
}

void report::mark_inconclusive(std::string reason) {
  is_inconclusive = true;
  warnings.push_back(std::move(reason));
  for (claim_report& each : claims) {
    each.verdict = each.is_moot() ? each.verdict : std::max(each.verdict, sim::verdict::inconclusive);
  }
}

void warn_of_unmatched(const std::vector<acceptance>& all, report& found) {
  for (const acceptance& each : all) {
    if (const claim_report& claim = found.claims[each.claim];
        std::ranges::count(claim.accepted, each.cause, &acceptance::cause) == 0) {
      found.warnings.push_back(
          fmt::format("{}: this [[accept]] no longer matches: no run broke {} by \"{}\"; remove it", each.where,
                      claim.claim.name, each.cause));
    }
  }
}

report blank_report(const scenario& subject) {
  report blank;
  blank.warnings = subject.warnings;
  blank.premises = subject.premises;
  const auto expected = subject.expected();
  for (std::size_t index = 0; index < expected.size(); ++index) {
    const sim::claim& each = subject.family->claims[index];
    blank.claims.push_back({.claim = each,
                            .expected = expected[index],
                            .stated = subject.stated[index],
                            .is_default = std::ranges::count(subject.model->default_claims, each.name) > 0,
                            .applicable = std::ranges::count(subject.model->inapplicable_claims, each.name) == 0});
  }
  return blank;
}

void judge_one_run(report& summary, const sim::plan& planned, const sim::outcome& ran) {
  summary.runs = 1;
  for (std::size_t index = 0; index < summary.claims.size(); ++index) {
    claim_report& each = summary.claims[index];
    each.verdict = ran.claims[index].outcome;
    each.violated_runs = each.verdict == sim::verdict::violated ? 1 : 0;
    if (each.verdict == sim::verdict::violated && !each.is_ignored()) {
      each.counterexamples.push_back({planned, ran, std::string(ran.claims[index].proof.what.kind->name), planned});
    }
  }
}

bool has_committed_nothing(const scenario& subject, const sim::tally& seen) {
  const sim::event_kind* work = subject.model->sign_of_work;
  return work != nullptr && !seen.reached.contains(work->id);
}

void note_that_nothing_committed(const scenario& subject, report& found) {
  const std::string fact = nothing_committed;
  if (subject.experiment.script == sim::plan{}) {
    found.mark_inconclusive(fact + "; look at workload.rollback_rate, and at [costs] against costs.timeout");
  } else if (!subject.recorded) {
    found.warnings.push_back(fact);
  }
}

std::string never_fired(const scenario& subject, std::size_t fault) {
  const sim::fault& scripted = subject.experiment.script.faults[fault];
  return fmt::format("[[inject]] number {} ({}{}) never fired, so what it was meant to test is untested", fault + 1,
                     scripted.kind->name, scripted.at != nullptr ? " at " + scripted.at->name : "");
}

report report_of_run(const scenario& subject, const sim::plan& planned, const sim::outcome& ran) {
  report summary = blank_report(subject);
  judge_one_run(summary, planned, ran);
  for (std::size_t index = 0; index < summary.claims.size(); ++index) {
    if (claim_report& each = summary.claims[index]; !each.counterexamples.empty()) {
      const std::string cause = cause_of(subject.experiment.system(), planned, ran, index);
      each.add_cause(cause, acceptance_of(subject.accepted, index, cause));
    }
  }
  summary.coverage.emplace_back("This is one run, and says nothing of others; `check` searches them.");
  std::ranges::copy(subject.preset_notes, std::back_inserter(summary.coverage));
  for (std::size_t index = 0; index < planned.faults.size(); ++index) {
    if (!ran.fired(index)) {
      summary.mark_inconclusive(never_fired(subject, index));
    }
  }
  for (const auto& [weight, text] : ran.remarks) {
    if (weight == sim::remark::level::inconclusive) {
      summary.mark_inconclusive(text);
    } else {
      (weight == sim::remark::level::warning ? summary.warnings : summary.coverage).push_back(text);
    }
  }
  const sim::event_kind* work = subject.model->sign_of_work;
  if (work != nullptr && std::ranges::none_of(ran.events, [work](const sim::event& each) { return each.is(*work); })) {
    note_that_nothing_committed(subject, summary);
  }
  if (!ran.ended) {
    summary.mark_inconclusive("the run was still busy when its budget of steps ran out");
  }
  return summary;
}

replayed replay(const scenario& subject) {
  replayed result{subject.one_plan(), {}, {}};
  result.ran = run(*subject.model, result.planned, {.wanted = sim::run_detail::evidence});
  look_past_accepted(subject, result.planned, result.ran);
  report& summary = result.summary = report_of_run(subject, result.planned, result.ran);
  summary.events = result.ran.tasks_run;
  summary.history_hash = hash_of(result.ran.events);
  if (!subject.recorded) {
    warn_of_idle_faults(result.planned, result.ran, summary);
  } else if (subject.recorded->history_hash != summary.history_hash) {
    summary.warnings.push_back(fmt::format("this run differs from the recorded one (history hash {}, recorded {}): {}",
                                           summary.history_hash, subject.recorded->history_hash,
                                           subject.from.overrides.empty()
                                               ? "the file was edited, or this release records another history"
                                               : "--set has changed the design"));
  }
  return result;
}

void warn_of_idle_faults(const sim::plan& planned, const sim::outcome& ran, report& found) {
  for (const sim::event& each : ran.events | std::views::reverse) {
    if (each.is(sim::events::fault)) {
      if (const sim::fault& late = planned.faults[static_cast<std::size_t>(each.value)]; late.at == nullptr) {
        found.warnings.push_back(
            fmt::format("the {} at {} comes after all traffic has ended, so it tests nothing; give it an earlier "
                        "time, or a point with `at`",
                        late.kind->name, sim::exact_text(late.time)));
      }
    } else if (each.message != sim::message_id::none && !each.kind->is_housekeeping) {
      return;
    }
  }
}

}  // namespace outboxlab::scenarios
