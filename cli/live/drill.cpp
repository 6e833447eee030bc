#include <fmt/format.h>

#include <iostream>
#include <sstream>

#include "cli/commands.hpp"
#include "cli/live/watchdog.hpp"
#include "cli/outputs.hpp"
#include "cli/progress.hpp"
#include "cli/review.hpp"
#include "drill/config/claims.hpp"
#include "drill/config/first_draft.hpp"
#include "drill/report/drill_report.hpp"
#include "drill/runner/deployment.hpp"
#include "files/input/durations.hpp"
#include "files/output/counts.hpp"
#include "files/output/writing.hpp"
#include "reports/json.hpp"
#include "reports/junit.hpp"
#include "reports/stories.hpp"
#include "reports/text.hpp"
#include "sim/core/story.hpp"

namespace outboxlab::cli {
namespace {

using drill::drill_file;

/// The number of workers to start. A scripted plan, or a drill with no faults, needs at most five: one for each rerun.
/// Where each worker needs servers of its own, starting them would take longer than the reruns.
std::size_t workers_for(const drill_arguments& given, const drill_file& file, const drill::machine_setting& machine) {
  const std::size_t usual = given.jobs > 0 ? given.jobs : usual_workers(file, machine);
  const std::size_t for_one_plan = machine.has_virtual_clock && given.jobs == 0 ? 1 : 5;
  return file.script != sim::plan{} || file.bounds.most == 0 ? std::min(usual, for_one_plan) : usual;
}

drill::share share_named(const std::string& text) {
  drill::share part;
  char slash = 0;
  std::istringstream given(text);
  if (!(given >> part.number >> slash >> part.of) || !(given >> std::ws).eof() || slash != '/' || part.number < 1 ||
      part.number > part.of || part.of > 1000) {
    throw files::input_error("--part " + text, "give the part and the number of parts, such as 2/4");
  }
  return part;
}

drill::sweep_options options_for(const drill_arguments& given) {
  drill::sweep_options options{.runs = given.runs, .every_cause = given.all, .part = share_named(given.part)};
  if (given.time) {
    // Keep some time for stopping the servers and writing the reports.
    const sim::duration whole = files::parse_duration(*given.time, "--time");
    options.deadline =
        std::chrono::steady_clock::now() + whole - std::min<sim::duration>(whole / 20, std::chrono::seconds(2));
  }
  return options;
}

/// Such as "34 of 196 faults, about 4 min left, 1 claim broken".
std::string progress_text(const drill::sweep_progress& so_far) {
  const std::string findings =
      so_far.broken_claims > 0 ? files::counted(so_far.broken_claims, "claim") + " broken" : "no findings";
  if (so_far.singles_run == so_far.singles) {
    return fmt::format("{}: {} done, {}", so_far.singles == 0 ? "before the sweep" : "after the single faults",
                       files::counted(so_far.runs, "run"), findings);
  }
  return fmt::format("{} of {}, about {} left, {}", so_far.singles_run, files::counted(so_far.singles, "fault"),
                     sim::rounded_text(std::chrono::ceil<std::chrono::seconds>(so_far.time_left)), findings);
}

/// Saves the findings, and prints and writes the reports.
exit_code conclude(const drill_arguments& given, const drill_file& file, const drill::sweep_result& swept,
                   files::findings_folder& saved) {
  const drill::node_table nodes(file);
  scenarios::report found = report_on(file, swept);
  save_findings(found, file, nodes, saved);
  set_aside_stale_files(saved);

  if (given.json) {
    reports::print_line(reports::json_of(file.name, found, nodes.names));
  } else {
    const auto wanted = given.verbose ? reports::length::full : reports::length::brief;
    const std::string stories = reports::deciding_stories(found, nodes.names);
    const bool shows_run = stories.empty() && swept.singles == 0 && !swept.first_run.events.empty();
    std::cout << reports::heading(file.name, file.title) << reports::verdict_table(found, wanted)
              << (shows_run ? std::string(swept.first_plan.faults.empty() ? "\nThe first run:\n\n" : "\nThe run:\n\n") +
                                  story_of(swept.first_run.events, swept.first_plan, nodes.names)
                            : stories)
              << reports::closing_text(found, wanted);
  }
  annotate(file.name, found, nodes.names);
  reports::junit_report junit;
  junit.add(file.name, found, nodes.names);
  write_output({junit_output, given.junit}, [&] { return junit.xml(); });
  const auto draw = [&](const sim::counterexample& each, std::size_t claim) {
    return reports::timeline_of(each, nodes.names, found, claim);
  };
  write_review(
      given,
      {{file.name, file.title, nodes.names, found, reports::roles_in(swept.first_run.sites, nodes.names), {}, draw}});
  return exit_code_of(found.overall());
}

exit_code drill_on(const drill::machine_setting& machine, const drill_arguments& given, const drill_file& file,
                   drill::sweep_options options, files::findings_folder& saved) try {
  const scenarios::report blank = drill::blank_report(file);
  std::ranges::transform(blank.claims, std::back_inserter(options.required), &scenarios::claim_report::expected);

  progress_line line;
  watchdog if_stuck;
  drill::deployment programs(file, machine, workers_for(given, file, machine), [&](const std::string& text) {
    if (!line.update(text)) {
      throw std::runtime_error("interrupted");
    }
    if (options.deadline && std::chrono::steady_clock::now() >= *options.deadline) {
      throw drill::stopped();
    }
  });
  options.go_on = [&line](const drill::sweep_progress& so_far) { return line.update(progress_text(so_far)); };
  options.on_finding = [&, told = std::set<std::string>()](std::size_t claim,
                                                           const sim::counterexample& found) mutable {
    if (const sim::diagnosis* why = diagnosis_in(found, claim);
        file.script == sim::plan{} && why != nullptr && !told.insert(why->text).second) {
      line.say(fmt::format("found: {}: {}, by a cause above\n\n", file.claims[claim].name,
                           name_of(drill::verdict_on_finding(claim))));
    } else if (file.script == sim::plan{}) {
      scenarios::report so_far = blank;
      so_far.claims[claim].verdict = drill::verdict_on_finding(claim);
      so_far.claims[claim].counterexamples = {with_source(found, claim, file)};
      line.say("found: " + reports::finding_head(so_far, claim, 0, programs.nodes().names) + "\n");
    }
  };
  const drill::sweep_result swept = sweep(file, programs, options);
  line.say("");
  // Report before the clean-up, which may be slow or stuck, and is then cut short.
  const exit_code result = conclude(given, file, swept, saved);
  std::cout.flush();
  if_stuck.exit_with(result);
  return result;
} catch (const drill::stopped& /*before_the_first_run*/) {
  return conclude(given, file,
                  {.claims = std::vector<drill::sweep_result::claim_tally>(file.claims.size()),
                   .ended_by = drill::ending::deadline},
                  saved);
}

exit_code drill_on_best_clock(const drill_arguments& given, const drill_file& file, const drill::sweep_options& options,
                              files::findings_folder& saved) {
  using drill::clock_choice;
  const clock_choice named = given.clock == "real" ? clock_choice::real : clock_choice::virtual_time;
  drill::machine_setting machine =
      examine_machine(file, {{"--postgres", given.postgres}, {"--amqp", given.amqp}, {"--kafka", given.kafka}},
                      given.clock.empty() ? clock_choice::best : named);
  if (!machine.why_no_networks.empty()) {
    std::cerr << "note: the programs get their addresses only in variables, as " << machine.why_no_networks << '\n';
  }
  if (machine.has_virtual_clock) {
    // A saved finding keeps the default that it was found with.
    std::vector<std::string> overrides = given.overrides;
    overrides.insert(overrides.end(), file.gives_longest || file.recorded ? 0 : 1, "faults.longest=10m");
    try {
      return drill_on(machine, given, drill::read_drill_file(file.name, overrides), options, saved);
    } catch (const drill::needs_real_clock& cause) {
      machine.has_virtual_clock = false;
      machine.why_real_clock = cause.what();
    }
  }
  if (!machine.why_real_clock.empty()) {
    std::cerr << "note: using the real clock, as " << sim::printable(machine.why_real_clock) << '\n';
  }
  return drill_on(machine, given, file, options, saved);
}

}  // namespace

exit_code drill(const drill_arguments& given) {
  if (given.init) {
    std::cout << drill::first_draft(given.scenarios.empty() ? "." : given.scenarios.front());
    return as_expected;
  }
  if (given.scenarios.empty()) {
    throw files::input_error("drill", "give a drill file, or --init to make one from a Compose file");
  }
  if (!given.kafka.empty() && !given.disposable) {
    throw files::input_error(
        "--kafka",
        "programs name their own topics, so a drill DELETES every record and consumer group of the cluster, before "
        "each run; add --disposable if it may, or leave out --kafka for a throwaway one");
  }
  drill::sweep_options options = options_for(given);
  prepare_outputs({{junit_output, given.junit}, {html_output, given.html}, {markdown_output, given.markdown}},
                  given.scenarios, given.json, given.out);
  files::require_folder_to_take_files(given.out, "--out " + given.out);
  const drill_file file = drill::read_drill_file(given.scenarios.front(), given.overrides);
  files::findings_folder saved(given.out, file.name, file.claims, given.scenarios);
  options.saved = drill::plans_saved_in(saved);
  return drill_on_best_clock(given, file, options, saved);
}

}  // namespace outboxlab::cli
