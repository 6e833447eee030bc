#include "drill/report/drill_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "drill/config/claims.hpp"
#include "drill/config/finding_file.hpp"
#include "drill/faults/points.hpp"
#include "files/output/counts.hpp"
#include "files/output/writing.hpp"
#include "reports/timeline.hpp"
#include "scenarios/analysis/saving.hpp"
#include "sim/core/story.hpp"

namespace outboxlab::drill {
namespace {

using files::counted;

std::string plan_text(const sim::plan& planned) {
  std::vector<std::string> parts;
  for (const sim::fault& each : planned.faults) {
    parts.push_back(fmt::format("{} of {} for {}", each.kind->name, each.at->name, sim::labels{}.label(each.message)));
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
  if (swept.interrupted) {
    found.mark_inconclusive("the drill was interrupted after " + counted(swept.runs, "run"));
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
    if (!swept.first_run.events.empty() &&
        std::ranges::count(found.points, each.name, &scenarios::point_report::program) == 0) {
      found.mark_inconclusive(fmt::format(
          "no call of {} had a token, or an id that was seen beside one, so no fault could be injected into it",
          each.name));
    }
  }
}

void note_if_no_fault_fits(const drill_file& file, const sweep_result& swept, scenarios::report& found) {
  if (file.script == sim::plan{} && file.bounds.most > 0 && swept.singles == 0 && !found.is_inconclusive) {
    found.mark_inconclusive("no fault of faults.kinds fits any point, so no fault was injected");
  }
}

std::string coverage_of(const drill_file& file, const sweep_result& swept) {
  if (file.script != sim::plan{}) {
    return "This is one plan, and says nothing of others; a file with no [[request]] and no [[inject]] is swept.";
  }
  if (swept.singles == 0) {
    return fmt::format("Made {} of the real programs, with no faults.", counted(swept.runs, "run"));
  }
  return fmt::format(
      "Made {} of the real programs, with {} of their {} and {}. Delays, pauses and splits lasted {}, which must be "
      "longer than the programs' own leases and timeouts. That is a search, not a proof.",
      counted(swept.runs, "run"), swept.singles_run == swept.singles ? "all" : std::to_string(swept.singles_run),
      counted(swept.singles, "single fault"),
      swept.pairs_run > 0 ? counted(swept.pairs_run, "pair") : "no pairs (--time adds them)",
      sim::exact_text(file.bounds.longest));
}

}  // namespace

scenarios::report blank_report(const drill_file& file) {
  files::words defaults{"at-least-once", "no-phantom", "effect-once", "key-order", "external-once", "no-orphan-action"};
  files::words moot = claims_beyond_a_drill;
  if (file.server_for(server_role::external) == nullptr) {
    moot.insert(moot.end(), {"external-once", "no-orphan-action"});
  }
  if (file.observe.queue) {
    moot.emplace_back("effect-once");
  }
  std::erase_if(defaults, [&moot](std::string_view each) { return std::ranges::count(moot, each) > 0; });
  auto required = required_verdicts(drill_claims(), file.stated, defaults, file.recorded);
  required[drains_claim()] = sim::verdict::holds;
  scenarios::report blank{.replay_command = "outboxlab drill "};
  for (std::size_t index = 0; index < required.size(); ++index) {
    const sim::claim& each = drill_claims()[index];
    blank.claims.push_back({.claim = each,
                            .expected = required[index],
                            .stated = file.stated[index],
                            .is_default = std::ranges::count(defaults, each.name) > 0,
                            .applicable = std::ranges::count(moot, each.name) == 0});
  }
  return blank;
}

scenarios::report report_on(const drill_file& file, const sweep_result& swept) {
  scenarios::report found = blank_report(file);
  found.runs = swept.runs;
  found.events = swept.events;
  for (std::size_t index = 0; index < found.claims.size(); ++index) {
    scenarios::claim_report& each = found.claims[index];
    if (swept.claims[index].violated > 0 && each.applicable) {
      each.verdict = verdict_on_finding(index);
      each.violated_runs = swept.claims[index].violated;
      each.counterexamples = swept.claims[index].findings;
    }
  }
  found.coverage.push_back(coverage_of(file, swept));
  list_points(file, swept, found);
  note_inconclusive_runs(swept, found);
  note_if_no_fault_fits(file, swept, found);
  return found;
}

void save_findings(scenarios::report& found, const drill_file& file, const node_table& nodes,
                   files::findings_folder& saved) {
  save_counterexamples(found, saved, [&](const sim::counterexample& each, std::size_t claim) {
    const std::string story = story_of(each.ran.claims[claim].proof, each.ran.events, each.planned, nodes.names);
    return finding_text(
        file, each.planned,
        fmt::format("{} is {}:\n\n{}", found.claims[claim].claim.name, name_of(verdict_on_finding(claim)), story),
        saved.path(), claim);
  });

  for (std::size_t claim = 0; claim < found.claims.size(); ++claim) {
    const scenarios::claim_report& about = found.claims[claim];
    for (std::size_t which = 0; which < about.replay_files.size(); ++which) {
      const auto logs_folder = std::filesystem::path(about.replay_files[which]).replace_extension("logs");
      const sim::counterexample& shown = about.counterexamples[which];
      scenarios::report of_this_run = blank_report(file);
      judge_one_run(of_this_run, shown.planned, shown.ran);
      files::write_file(logs_folder / "replay.html",
                        reports::page_of(reports::timeline_of(shown, nodes.names, found, claim), file.name, file.title,
                                         nodes.names, of_this_run));
      const std::vector<std::string>& logs = shown.ran.logs;
      for (std::size_t node = 0; node < logs.size(); ++node) {
        if (!nodes.copies[node].runs_once || !logs[node].empty()) {
          files::write_file(logs_folder / (nodes.names.nodes[node] + ".log"), logs[node]);
        }
      }
    }
  }
}

}  // namespace outboxlab::drill
