#include "drill/report/drill_report.hpp"

#include <fmt/format.h>

#include "drill/config/claims.hpp"
#include "drill/config/finding_file.hpp"
#include "drill/diagnosis/source.hpp"
#include "drill/report/coverage.hpp"
#include "files/output/writing.hpp"
#include "reports/timeline.hpp"
#include "scenarios/analysis/saving.hpp"
#include "sim/core/story.hpp"

namespace outboxlab::drill {

scenarios::report blank_report(const drill_file& file) {
  files::words defaults{"at-least-once", "no-phantom", "effect-once", "key-order", "external-once", "no-orphan-action"};
  const files::words all = files::names_of(file.claims, &sim::claim::name);
  const auto drains = all.begin() + static_cast<std::ptrdiff_t>(drains_claim());
  defaults.insert(defaults.end(), drains + 1, all.end());
  files::words moot = file.observe.follows_tokens() ? claims_beyond_a_drill : files::words(all.begin(), drains);
  if (file.server_for(server_role::external) == nullptr) {
    moot.insert(moot.end(), {"external-once", "no-orphan-action"});
  }
  moot.insert(moot.end(), file.observe.queue ? 1 : 0, "effect-once");
  moot.insert(moot.end(), file.observe.state.empty() ? 1 : 0, all[same_outcome_claim()]);
  moot.insert(moot.end(), file.observe.within ? 0 : 1, all[recovery_claim()]);
  std::erase_if(defaults, [&moot](std::string_view each) { return std::ranges::count(moot, each) > 0; });
  auto required = required_verdicts(file.claims, file.stated, defaults, file.recorded);
  required[drains_claim()] = sim::verdict::holds;
  scenarios::report blank{.replay_command = "outboxlab drill "};
  for (std::size_t index = 0; index < required.size(); ++index) {
    const sim::claim& each = file.claims[index];
    blank.claims.push_back({.claim = each,
                            .expected = required[index],
                            .stated = file.stated[index],
                            .is_default = std::ranges::count(defaults, each.name) > 0,
                            .applicable = std::ranges::count(moot, each.name) == 0});
  }
  return blank;
}

sim::counterexample with_source(sim::counterexample finding, std::size_t claim, const drill_file& file) {
  if (const auto known = finding.ran.diagnoses.find(claim); known != finding.ran.diagnoses.end()) {
    find_in_source(file, known->second);
  }
  return finding;
}

std::vector<sim::plan> plans_saved_in(const files::findings_folder& folder) {
  std::vector<sim::plan> plans;
  for (const std::filesystem::path& each : folder.files_of_stem()) {
    // A finding that no longer opens is only skipped, as the sweep will try its fault anyway.
    files::mistakes().attempt([&] { plans.push_back(read_drill_file(each, {}).script); });
  }
  return plans;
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
      for (const sim::counterexample& finding : swept.claims[index].findings) {
        each.counterexamples.push_back(with_source(finding, index, file));
      }
      for (const auto& [cause, runs] : swept.claims[index].causes) {
        each.add_cause(cause, acceptance_of(file.accepted, index, cause));
      }
    }
  }
  report_coverage(file, swept, found);
  if (swept.singles > 0 && !found.is_inconclusive && swept.part.of == 1) {
    warn_of_unmatched(file.accepted, found);
  }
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
        if (!nodes.copies[node].runs_once() || !logs[node].empty()) {
          files::write_file(logs_folder / (nodes.names.nodes[node] + ".log"), logs[node]);
        }
      }
    }
  }
}

}  // namespace outboxlab::drill
