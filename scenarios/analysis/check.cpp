#include "scenarios/analysis/check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "files/input/spelling.hpp"
#include "files/output/counts.hpp"
#include "scenarios/analysis/assumptions.hpp"
#include "scenarios/analysis/beyond/beyond.hpp"
#include "scenarios/analysis/beyond/step.hpp"
#include "scenarios/analysis/coverage.hpp"
#include "scenarios/analysis/excusing.hpp"
#include "scenarios/file/presets.hpp"

namespace outboxlab::scenarios {
namespace {

void state_premises(const scenario& subject, report& found) {
  found.assumptions = assumed_defaults(subject);
  found.coverage.insert(found.coverage.end(), subject.preset_notes.begin(), subject.preset_notes.end());
}

/// Adds the steps beyond the bounds to the report. Only the bounds that no step has tested are listed as conditions.
void state_what_lies_beyond(const scenario& subject, const beyond_summary& beyond, report& found) {
  const auto among = [](const std::vector<std::string>& causes, std::string_view cause) {
    return std::ranges::count(causes, cause) > 0;
  };
  const bool timers_outlasted = among(beyond.causes, long_fault_cause);
  found.conditions = timers_outlasted ? subject.model->conditions : subject.model->all_conditions();
  words untried = names_of(untried_kinds(subject), &sim::fault_kind::name);
  std::erase_if(untried, [&](std::string_view kind) { return among(beyond.causes, kind); });
  std::ranges::copy_if(beyond.unfinished, std::back_inserter(untried), [&](const std::string& cause) {
    return cause != long_fault_cause && std::ranges::count(untried, cause) == 0;
  });
  if (subject.model->beyond.batch > largest_backlog / 2) {
    found.conditions.push_back(fmt::format("no backlog fills two batches of {}", subject.model->beyond.batch));
  }
  if (!untried.empty()) {
    found.conditions.push_back(fmt::format("none of these happens: {}", fmt::join(untried, ", ")));
  }
  if (!beyond.tried.empty()) {
    found.coverage.push_back(fmt::format("Then {} went one step beyond those bounds: {}.",
                                         counted(beyond.runs, "more run"), fmt::join(beyond.tried, "; ")));
  }
}

void warn_of_gaps(const scenario& subject, const sim::tally& seen, report& found) {
  for (std::size_t index = 0; index < seen.script_fired.size(); ++index) {
    if (!seen.script_fired[index]) {
      found.mark_inconclusive(never_fired(subject, index));
    }
  }
  if (has_committed_nothing(subject, seen)) {
    note_that_nothing_committed(subject, found);
    return;
  }
  for (const sim::point* step : subject.model->steps) {
    if (!seen.reached.contains(step->id)) {
      found.warnings.push_back(fmt::format("no run reached {}", step->name));
    }
  }
  if (const std::uint64_t unfinished =
          std::ranges::max(seen.claims, {}, &sim::tally::claim_tally::inconclusive).inconclusive) {
    found.warnings.push_back(
        fmt::format("{} used up the budget of steps while still busy; lower faults.longest, or "
                    "lengthen the shortest poll or backoff",
                    counted(unfinished, "run")));
  }
}

/// If the scenario accepts some causes of a claim, this looks at every other cause, as any of them fails the check.
void add_counterexamples(const scenario& subject, const sim::tally& seen, bool every_cause, std::size_t claim,
                         claim_report& about) {
  const bool accepts_some = std::ranges::count(subject.accepted, claim, &acceptance::claim) > 0;
  const sim::cause_test is_accepted = [&](const std::string& cause) {
    const acceptance* matching = acceptance_of(subject.accepted, claim, cause);
    return matching != nullptr && about.add_cause(cause, matching);
  };
  about.counterexamples =
      counterexamples(with_acceptances(subject, subject.experiment, accepted_violations::hidden), seen, claim,
                      every_cause || accepts_some, accepts_some ? is_accepted : nullptr);
  std::ranges::transform(about.counterexamples, std::back_inserter(about.new_causes), &sim::counterexample::cause);
  about.counterexamples.resize(every_cause ? about.counterexamples.size()
                                           : std::min<std::size_t>(about.counterexamples.size(), 1));
}

}  // namespace

search_summary run_search(const scenario& subject, const check_options& options) {
  const auto start = std::chrono::steady_clock::now();
  bool interrupted = false;
  sim::search_options limits = options.search;
  limits.go_on = [&](const sim::search_progress& so_far) {
    interrupted = interrupted || (options.search.go_on && !options.search.go_on(so_far));
    return !interrupted && std::chrono::steady_clock::now() - start < options.time.value_or(sim::never);
  };
  const sim::experiment tried = with_acceptances(subject, subject.experiment, accepted_violations::named);
  if (options.exhaustive) {
    const auto plans = all_plans(tried, *options.exhaustive, requests_for(*options.exhaustive));
    return {search(tried, *plans, limits)};
  }
  const auto plans = guided_plans(tried, {.budget = budget_for(subject, options.runs), .seed = options.seed});
  search_summary searched{search(tried, *plans, limits), plans->single_faults(), plans->guided_chunks(),
                          budgeted_hops(subject, options.runs)};
  searched.complete = searched.complete || (!interrupted && searched.found.runs > 0);
  return searched;
}

report check(const scenario& subject, const check_options& options) {
  return report_on(subject, options, run_search(subject, options));
}

report report_on(const scenario& subject, const check_options& options, const search_summary& searched) {
  report found = blank_report(subject);
  found.runs = searched.found.runs;
  found.events = searched.found.tasks_run;
  for (std::size_t index = 0; index < found.claims.size(); ++index) {
    const sim::tally::claim_tally& seen = searched.found.claims[index];
    claim_report& each = found.claims[index];
    each.strict = options.strict;
    each.violated_runs = seen.violated;
    each.verdict = seen.violated > 0                          ? sim::verdict::violated
                   : seen.inconclusive > 0 && each.applicable ? sim::verdict::inconclusive
                                                              : sim::verdict::holds;
    if (!each.is_ignored()) {
      add_counterexamples(subject, searched.found, options.every_cause, index, each);
    }
  }
  for (std::size_t index = 0; index < found.claims.size(); ++index) {
    if (found.claims[index].is_accepted() && searched.found.claims[index].inconclusive > 0) {
      found.is_inconclusive = true;
    }
  }
  if (searched.complete && !subject.recorded) {
    warn_of_unmatched(subject.accepted, found);
  }
  found.coverage = coverage_of(subject, options, searched);
  state_premises(subject, found);
  const auto is_finding = [](const claim_report& each) { return each.matters() && !each.counterexamples.empty(); };
  if (const auto [singles, tried] = searched.single_faults;
      tried < singles && std::ranges::none_of(found.claims, is_finding)) {
    found.premises.push_back(fmt::format("Only {} of the {} were tried; --exhaustive 1 tries them all.",
                                         with_commas(tried), counted(singles, "single fault")));
  }
  warn_of_gaps(subject, searched.found, found);

  beyond_summary beyond;
  if (options.beyond && searched.complete) {
    beyond = look_beyond(subject, searched.found, searched.hops, options.seed,
                         {.jobs = options.search.jobs, .go_on = options.search.go_on}, found);
  }
  state_what_lies_beyond(subject, beyond, found);
  found.brief_coverage = {brief_coverage(subject, options, searched, beyond.runs)};
  for (const preset* each : subject.all_presets()) {
    found.brief_coverage.push_back(fmt::format("{} follows {}.", each->name, each->follows));
  }
  if (!subject.experiment.script.faults.empty()) {
    warn_of_idle_faults(subject.one_plan(), run(*subject.model, subject.one_plan()), found);
  }
  beyond.reached.insert(searched.found.reached.begin(), searched.found.reached.end());
  std::ranges::copy(subject.model->blind_spots(beyond.reached), std::back_inserter(found.warnings));
  if (!beyond.complete) {
    found.warnings.emplace_back("the steps beyond the bounds were interrupted");
    found.is_inconclusive |= options.strict;
  }
  if (!searched.complete) {
    found.mark_inconclusive(
        fmt::format("the search was interrupted, or ran out of time, after {}", counted(found.runs, "run")));
  }
  return found;
}

}  // namespace outboxlab::scenarios
