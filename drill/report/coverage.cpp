#include "drill/report/coverage.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "drill/config/claims.hpp"
#include "drill/config/nodes.hpp"
#include "drill/programs/call_log.hpp"
#include "files/output/counts.hpp"

namespace outboxlab::drill {
namespace {

using files::counted;

std::string plan_text(const sim::plan& planned) {
  std::vector<std::string> parts;
  for (const sim::fault& each : planned.faults) {
    parts.push_back(fmt::format("{} of {} {}", each.kind->name, each.at->name,
                                each.message != sim::message_id::none ? "for " + sim::labels{}.label(each.message)
                                                                      : fmt::format("(nth = {})", each.nth)));
  }
  if (messages_of(planned, request_kind::poison) != 0) {
    parts.emplace_back("a poison message");
  }
  return parts.empty() ? "" : fmt::format("with {}: ", fmt::join(parts, " and "));
}

void note_inconclusive_runs(const sweep_result& swept, scenarios::report& found) {
  constexpr std::size_t most_listed = 20;
  std::vector<std::pair<sim::plan, std::string>> inconclusive_reasons = swept.inconclusive_runs;
  std::ranges::copy(swept.coverage.gaps(), std::back_inserter(inconclusive_reasons));
  std::set<std::string> distinct;
  for (const auto& [planned, why] : inconclusive_reasons) {
    if (const std::string text = sim::printable(plan_text(planned) + why);
        distinct.insert(text).second && distinct.size() <= most_listed) {
      found.mark_inconclusive(text);
    }
  }
  if (distinct.size() > most_listed) {
    found.warnings.push_back(fmt::format("and {} more like those", distinct.size() - most_listed));
  }
}

void note_early_end(const drill_file& file, const sweep_result& swept, scenarios::report& found) {
  if (swept.ended_by == ending::interrupt) {
    found.mark_inconclusive("the drill was interrupted after " + counted(swept.runs, "run"));
  } else if (swept.ended_by == ending::saved_finding) {
    found.mark_inconclusive("a saved finding still fails, so no other fault was tried; --all sweeps in spite of it");
  } else if (swept.ended_by == ending::deadline && !swept.has_listed &&
             (file.script == sim::plan{} || swept.runs == 0)) {
    found.mark_inconclusive("--time ran out after " + counted(swept.runs, "run") +
                            ", before the faults could be tried");
  } else if (swept.singles_run < swept.singles) {
    found.mark_inconclusive(
        fmt::format("--time or --runs ended the sweep with {} still untried; they would take about {} more",
                    counted(swept.singles - swept.singles_run, "single fault"),
                    sim::rounded_text(std::chrono::ceil<std::chrono::seconds>(swept.time_left))));
  }
}

/// Adds the points to the report. They are grouped by program, in the order in which the first run passed them. If a
/// program has no point, the report becomes inconclusive.
void list_points(const drill_file& file, const sweep_result& swept, scenarios::report& found) {
  std::vector<const sim::point*> places;
  const auto add = [&places](const sim::point* each) {
    places.insert(places.end(), std::ranges::count(places, each) == 0 ? 1 : 0, each);
  };
  std::ranges::for_each(swept.first_run.sites, add, &sim::site::at);
  std::ranges::for_each(swept.coverage.points(), add);
  const std::vector<const sim::point*> by_time = places;
  std::ranges::stable_sort(places, {}, [&by_time](const sim::point* place) {
    return std::ranges::find(by_time, on_wire(place).program,
                             [](const sim::point* each) { return on_wire(each).program; });
  });
  for (const sim::point* place : places) {
    found.points.push_back({on_wire(place).program, on_wire(place).place(), swept.coverage.kinds_at(place)});
  }
  for (const program& each : file.programs) {
    if (file.observe.follows_tokens() && each.is == program::purpose::application && !swept.first_run.events.empty() &&
        !file.spared.contains(each.name) &&
        std::ranges::count(found.points, each.name, &scenarios::point_report::program) == 0) {
      found.mark_inconclusive(fmt::format(
          "no call of {} had a token, or an id that was seen beside one, so no fault could be injected into it",
          each.name));
    }
  }
}

void note_if_no_fault_fits(const drill_file& file, const sweep_result& swept, scenarios::report& found) {
  if (file.script == sim::plan{} && file.bounds.most > 0 && swept.singles + swept.singles_of_other_parts == 0 &&
      !found.is_inconclusive) {
    found.mark_inconclusive("no fault of faults.kinds fits any point, so no fault was injected");
  }
}

std::string coverage_of(const drill_file& file, const sweep_result& swept) {
  if (file.script != sim::plan{}) {
    return "This is one plan, and says nothing of others; a file with no [[request]] and no [[inject]] is swept.";
  }
  if (swept.singles == 0) {
    return fmt::format("Made {} of the real programs, with {}.", counted(swept.runs, "run"),
                       swept.ended_by == ending::saved_finding ? "the faults of saved findings" : "no faults");
  }
  return fmt::format(
      "Made {} of the real programs, with {} of their {} and {}. Delays, pauses and splits lasted {}, which must be "
      "longer than the programs' own leases and timeouts. That is a search, not a proof.",
      counted(swept.runs, "run"), swept.singles_run == swept.singles ? "all" : std::to_string(swept.singles_run),
      counted(swept.singles, "single fault"),
      swept.pairs_run > 0 ? counted(swept.pairs_run, "pair")
                          : (swept.wants_pairs || file.bounds.most < 2 ? "no pairs" : "no pairs (--time adds them)"),
      sim::exact_text(file.bounds.longest));
}

/// Whether a program is spared, or a server is called only by programs that are.
bool is_spared(const std::string& name, const drill_file& file, const sim::outcome& ran) {
  const node_table nodes(file);
  std::set<bool> callers_spared;
  for (const sim::site& each : ran.sites) {
    if (nodes.owner_of(each.passer) == name || nodes.owner_of(each.server) == name) {
      callers_spared.insert(file.spared.contains(nodes.owner_of(each.passer)));
    }
  }
  return file.spared.contains(name) || callers_spared == std::set{true};
}

/// Lists each program and server with the faults that it met. One that the workload used must have met some.
void list_participants(const drill_file& file, const sweep_result& swept, scenarios::report& found) {
  const node_table nodes(file);
  std::vector<scenarios::participant_report>& all = found.drill->participants;
  for (std::size_t index = 0; index < number(nodes.lab); ++index) {
    const auto node = sim::to_id<sim::node_id>(index);
    if (index < nodes.copies.size() && nodes.copies[index].runs_once()) {
      continue;
    }
    if (all.empty() || all.back().name != nodes.owner_of(node)) {
      all.push_back({nodes.owner_of(node)});
    }
    all.back().is_used |= swept.totals.used.contains(node);
    if (const auto met = swept.totals.faults_met.find(node); met != swept.totals.faults_met.end()) {
      std::ranges::for_each(met->second, [&all](const auto& each) { all.back().faults[each.first] += each.second; });
    }
  }
  // A file without [servers] may limit the drill to one program or server, by its choice of `faults.kinds`.
  const bool must_meet_all = !file.hosts().empty() && swept.singles_run == swept.singles && swept.part.of == 1;
  for (const scenarios::participant_report& each : all) {
    if (must_meet_all && each.is_used && each.faults.empty() && !is_spared(each.name, file, swept.first_run)) {
      found.mark_inconclusive(each.name +
                              " is used by the workload, but has met no fault: no kind in faults.kinds fits its calls, "
                              "or they look like idle ones");
    }
  }
}

void describe_state_checks(const drill_file& file, const sweep_result& swept, scenarios::report& found) {
  const run_totals& totals = swept.totals;
  if (!file.observe.follows_tokens() && swept.singles > 0) {
    found.coverage.push_back(fmt::format("Each point got faults at its first {} occurrences.", most_occurrences));
  }
  if (totals.unchanged > 0) {
    found.coverage.push_back(fmt::format(
        "In {}, the fault stopped the workload before it changed anything. Such a run counts for no program or server.",
        counted(totals.unchanged, "run")));
  }
  if (file.observe.state.empty()) {
    return;
  }
  if (totals.with_faults > 0) {
    found.coverage.push_back(
        fmt::format("same-outcome has judged {} of {} with faults: those in which the workload succeeded.",
                    totals.compared, counted(totals.with_faults, "run")));
  }
  if (!totals.columns_left_out.empty()) {
    found.coverage.push_back(fmt::format("same-outcome leaves out {}.", fmt::join(totals.columns_left_out, ", ")));
  }
  scenarios::claim_report& claim = found.claims[same_outcome_claim()];
  if (totals.with_faults > 0 && totals.compared == 0 && claim.verdict == sim::verdict::holds && claim.expected) {
    claim.verdict = sim::verdict::inconclusive;
    found.warnings.emplace_back("the workload has failed in every run with a fault, so same-outcome has judged none");
  }
}

/// A run that has not drained is inconclusive by itself, unless its cause is accepted.
void note_undrained_runs(const sweep_result& swept, scenarios::report& found) {
  const run_totals& totals = swept.totals;
  if (totals.undrained == 0 || !found.claims[drains_claim()].is_accepted()) {
    return;
  }
  found.warnings.push_back(
      fmt::format("{} of {} with faults did not drain, by an accepted cause; in those, no lost message and no "
                  "invariant could be judged",
                  totals.undrained, counted(totals.with_faults, "run")));
  if (totals.undrained == totals.with_faults) {
    found.mark_inconclusive("no run with a fault has drained");
  }
}

void describe_clock(const sweep_result& swept, scenarios::report& found) {
  const run_totals& totals = swept.totals;
  found.drill = {swept.had_virtual_clock, totals.clock_time};
  if (swept.had_virtual_clock) {
    found.coverage.push_back(
        fmt::format("The runs lasted {} on a virtual clock.", sim::rounded_text(totals.clock_time)));
  }
  for (const std::string& each : totals.hindrances) {
    found.coverage.push_back(fmt::format("At times the clock could not jump, because {}.", each));
  }
  if (totals.slowest_recovery) {
    const auto& [length, fault] = *totals.slowest_recovery;
    found.drill->slowest_recovery = {length, on_wire(fault.at).program, on_wire(fault.at).place(), fault.kind->name};
    found.coverage.push_back(fmt::format("The slowest recovery took {}, after a fault `{}` of {} {} {}.",
                                         sim::rounded_text(length), fault.kind->name, on_wire(fault.at).program,
                                         on_wire(fault.at).from == side::client ? "before" : "after",
                                         quoted_call(on_wire(fault.at).call)));
  }
}

}  // namespace

void report_coverage(const drill_file& file, const sweep_result& swept, scenarios::report& found) {
  found.coverage.push_back(coverage_of(file, swept));
  if (swept.part.of > 1) {
    found.coverage.push_back(fmt::format("This is part {} of {}. It says nothing of the other parts' faults.",
                                         swept.part.number, swept.part.of));
  }
  if (!file.spared.empty()) {
    found.coverage.push_back(
        fmt::format("No fault was injected at the calls of {} (faults.spare).", fmt::join(file.spared, ", ")));
  }
  describe_clock(swept, found);
  describe_state_checks(file, swept, found);
  list_points(file, swept, found);
  note_inconclusive_runs(swept, found);
  note_undrained_runs(swept, found);
  note_early_end(file, swept, found);
  note_if_no_fault_fits(file, swept, found);
  if (swept.singles > 0) {
    list_participants(file, swept, found);
  }
}

}  // namespace outboxlab::drill
