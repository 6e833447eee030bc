#include "scenarios/analysis/check.hpp"

#include <fmt/format.h>

#include "scenarios/analysis/beyond/beyond.hpp"
#include "scenarios/analysis/beyond/step.hpp"
#include "scenarios/file/files.hpp"
#include "scenarios/file/presets.hpp"
#include "scenarios/file/spelling.hpp"
#include "scenarios/file/writer.hpp"
#include "sim/search/fault_space.hpp"

namespace outboxlab::scenarios {
namespace {

/// Each further fault multiplies the plans by several hundred.
std::size_t requests_for(std::size_t faults) { return faults <= 1 ? 3 : 2; }

std::string kinds_text(const scenario& subject) {
  const auto& kinds = subject.experiment.bounds.kinds;
  return kinds.empty() ? "none" : fmt::format("{}", fmt::join(names_of(kinds, &sim::fault_kind::name), ", "));
}

std::string workload_text(const scenario& subject, const std::vector<sim::request>& requests) {
  std::vector<std::string> parts;
  for (const sim::request& each : requests) {
    const std::vector<std::size_t> ways = each.choices.ways();
    parts.push_back(fmt::format("{}{}@{}{}",
                                each.kind != 0 ? fmt::format("{}:", subject.family->request_kinds[each.kind]) : "",
                                subject.names.label(each.key), sim::exact_text(each.at),
                                ways.empty() ? "" : fmt::format(" choosing {}", fmt::join(ways, ","))));
  }
  return fmt::format("[{}]", fmt::join(parts, " "));
}

std::vector<std::string> exhaustive_coverage(const scenario& subject, std::size_t faults,
                                             const sim::search_result& searched) {
  std::vector<std::string> workloads;
  for (const auto& requests : covered_workloads(subject.experiment, requests_for(faults))) {
    workloads.push_back(workload_text(subject, requests));
  }
  std::vector<std::string> lengths;
  std::ranges::transform(coarse_ladder(subject.experiment), std::back_inserter(lengths), sim::exact_text);
  return {
      fmt::format("{} with at most {}: {}.", searched.complete ? "Ran every plan" : "Ran some of the plans",
                  counted(faults, "fault"), counted(searched.found.runs, "run")),
      fmt::format("Workloads, as key@time: {}.", fmt::join(workloads, " ")),
      fmt::format("Faults: {}; lasting {}.", kinds_text(subject), fmt::join(lengths, ", ")),
      fmt::format("Places: every point passed with a message in hand, up to its pass number {}. A client is struck "
                  "at its steps and as a reply comes; a server as a request comes and, by a crash, before it replies.",
                  sim::deepest_occurrence)};
}

/// Whether more runs would help.
std::string novelty_text(const sim::tally& found) {
  const std::uint64_t all = found.seen.first_seen_from(0);
  const std::uint64_t late = found.seen.first_seen_from(found.chunks - found.chunks / 10);
  return fmt::format("They showed {}; the last tenth of the search found {}.", counted(all, "distinct behaviour"),
                     late == 0
                         ? "none that was new, so more runs are unlikely to help"
                         : fmt::format("{} of them, so more runs (--time 1m) would find more", with_commas(late)));
}

std::vector<std::string> guided_coverage(const scenario& subject, std::uint64_t seed, const search_summary& searched) {
  const sim::fault_bounds& bounds = subject.experiment.bounds;
  const sim::plan& script = subject.experiment.script;
  const std::string_view noun = subject.system ? "request" : "message";
  const std::string workload =
      script.requests.empty()
          ? "up to " +
                counted(static_cast<std::uint64_t>(std::get<std::int64_t>(subject.values.at("workload.messages"))),
                        noun)
          : "the file's own " + counted(script.messages(), noun);
  const std::string faults = bounds.most == 0 || bounds.kinds.empty()
                                 ? "no faults"
                                 : fmt::format("up to {} of up to {} each ({})", counted(bounds.most, "fault"),
                                               sim::exact_text(bounds.longest), kinds_text(subject));
  const auto [singles, singles_run] = searched.single_faults;
  const std::string systematic =
      singles == 0
          ? ""
          : fmt::format(" They include {} {} of the {}.",
                        singles_run == singles ? "all" : with_commas(singles_run) + " of the",
                        counted(singles, "single fault"), script.requests.empty() ? "smallest workloads" : "workload");
  return {fmt::format("Tried {} from seed {}, with {}, races and {}{}.{} {} That is a search, not a proof.",
                      counted(searched.found.runs, "random run"), seed, workload, faults,
                      script.faults.empty() ? "" : ", beside the scripted ones", systematic,
                      novelty_text(searched.found))};
}

std::string brief_coverage(const scenario& subject, const check_options& options, const search_summary& searched,
                           const beyond_summary& beyond) {
  const sim::fault_bounds& bounds = subject.experiment.bounds;
  const std::string runs = counted(searched.found.runs, "run");
  const std::string further =
      beyond.runs > 0 ? fmt::format(", and {} beyond those bounds", with_commas(beyond.runs)) : "";
  if (options.exhaustive) {
    return fmt::format("Ran {} on small workloads with at most {} ({}){}.",
                       searched.complete ? "every plan" : "some of the plans", counted(*options.exhaustive, "fault"),
                       runs, further);
  }
  const std::string faults =
      bounds.most == 0 || bounds.kinds.empty()
          ? "no faults"
          : fmt::format("up to {} of up to {}", counted(bounds.most, "fault"), sim::exact_text(bounds.longest));
  return fmt::format("Tried {} with {}{}. That is a search, not a proof.", runs, faults, further);
}

void state_premises(const scenario& subject, report& found) {
  for (const model::setting& each : subject.family->settings) {
    if (each.is_assumption && !subject.explicit_settings.contains(each.path) &&
        applies(each, subject.family->settings, subject.values)) {
      found.assumptions.push_back(each.path + " = " + model::text_of(subject.values.at(each.path)));
    }
  }
  found.coverage.insert(found.coverage.end(), subject.preset_notes.begin(), subject.preset_notes.end());
}

/// Lists as conditions only the bounds that no step has gone beyond.
void state_what_lies_beyond(const scenario& subject, const beyond_summary& beyond, report& found) {
  const auto among = [](const std::vector<std::string>& causes, std::string_view cause) {
    return std::ranges::count(causes, cause) > 0;
  };
  const bool timers_outlasted = among(beyond.causes, long_fault_cause) && !among(beyond.unfinished, long_fault_cause);
  found.conditions = timers_outlasted ? subject.model->conditions : subject.model->all_conditions();
  words untried = names_of(untried_kinds(subject), &sim::fault_kind::name);
  std::erase_if(untried, [&](std::string_view kind) { return among(beyond.causes, kind); });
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
      found.cast_doubt(never_fired(subject, index));
    }
  }
  if (const sim::event_kind* work = subject.model->sign_of_work; work != nullptr && !seen.reached.contains(work->id)) {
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

}  // namespace

search_summary run_search(const scenario& subject, const check_options& options) {
  const auto start = std::chrono::steady_clock::now();
  bool interrupted = false;
  sim::search_options limits = options.search;
  limits.go_on = [&](const sim::search_progress& so_far) {
    interrupted = interrupted || (options.search.go_on && !options.search.go_on(so_far));
    return !interrupted && std::chrono::steady_clock::now() - start < options.time.value_or(sim::never);
  };
  if (options.exhaustive) {
    const auto plans = all_plans(subject.experiment, *options.exhaustive, requests_for(*options.exhaustive));
    return {search(subject.experiment, *plans, limits)};
  }
  const auto plans = guided_plans(subject.experiment, {.budget = budget_for(options.runs), .seed = options.seed});
  search_summary searched{search(subject.experiment, *plans, limits), plans->single_faults()};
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
    if (options.strict && each.is_default && !each.expected) {
      each.expected = sim::verdict::holds;
    }
    each.violated_runs = seen.violated;
    each.verdict = seen.violated > 0                          ? sim::verdict::violated
                   : seen.inconclusive > 0 && each.applicable ? sim::verdict::inconclusive
                                                              : sim::verdict::holds;
    each.counterexamples = counterexamples(subject.experiment, searched.found, index, options.every_cause);
  }
  found.coverage = options.exhaustive ? exhaustive_coverage(subject, *options.exhaustive, searched)
                                      : guided_coverage(subject, options.seed, searched);
  state_premises(subject, found);
  warn_of_gaps(subject, searched.found, found);

  beyond_summary beyond;
  if (options.beyond && searched.complete) {
    beyond = look_beyond(subject, searched.found, options.seed,
                         {.jobs = options.search.jobs, .go_on = options.search.go_on}, found);
  }
  state_what_lies_beyond(subject, beyond, found);
  found.brief_coverage = {brief_coverage(subject, options, searched, beyond)};
  for (const preset* each : subject.presets) {
    found.brief_coverage.push_back(fmt::format("{} follows {}.", each->name, each->follows));
  }
  if (!subject.experiment.script.faults.empty()) {
    warn_of_idle_faults(subject.one_plan(), run(*subject.model, subject.one_plan()), found);
  }
  beyond.reached.insert(searched.found.reached.begin(), searched.found.reached.end());
  std::ranges::copy(subject.model->blind_spots(beyond.reached), std::back_inserter(found.warnings));
  if (!beyond.complete) {
    found.warnings.emplace_back("the steps beyond the bounds were interrupted");
    found.doubted |= options.strict;
  }
  warn_of_unlisted_violations(found);
  if (!searched.complete) {
    found.cast_doubt(
        fmt::format("the search was interrupted, or ran out of time, after {}", counted(found.runs, "run")));
  }
  return found;
}

void save_replays(report& found, const scenario& subject, findings_folder& saved) {
  for (claim_report& about : found.claims) {
    for (breaking_condition& beyond : about.breaks_if) {
      beyond.replay_file = saved.save(fmt::format("{}.{}", about.claim.name, beyond.cause), beyond.replay_text);
    }
  }
  save_counterexamples(found, saved, [&subject](const sim::counterexample& each, std::size_t claim) {
    return replay_text(subject, each, claim);
  });
}

void save_counterexamples(report& found, findings_folder& folder,
                          const std::function<std::string(const sim::counterexample&, std::size_t claim)>& text_of) {
  for (std::size_t index = 0; index < found.claims.size(); ++index) {
    claim_report& about = found.claims[index];
    for (const sim::counterexample& each : about.counterexamples) {
      const std::size_t number = about.replay_files.size() + 1;
      about.replay_files.push_back(
          folder.save(number > 1 ? fmt::format("{}.{}", about.claim.name, number) : std::string(about.claim.name),
                      text_of(each, index)));
    }
  }
}

std::string with_commas(std::uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

}  // namespace outboxlab::scenarios
