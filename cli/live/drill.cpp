#include <fmt/format.h>

#include <iostream>
#include <thread>

#include "cli/commands.hpp"
#include "cli/live/watchdog.hpp"
#include "cli/outputs.hpp"
#include "cli/progress.hpp"
#include "cli/review.hpp"
#include "drill/config/claims.hpp"
#include "drill/report/drill_report.hpp"
#include "drill/runner/deployment.hpp"
#include "files/input/durations.hpp"
#include "files/output/counts.hpp"
#include "files/output/writing.hpp"
#include "reports/json.hpp"
#include "reports/junit.hpp"
#include "reports/text.hpp"
#include "sim/core/story.hpp"

namespace outboxlab::cli {
namespace {

using drill::drill_file;

/// The number of workers to start. A scripted plan, or a drill with no faults, needs at most five: one for each rerun.
std::size_t workers_for(const drill_arguments& given, const drill_file& file) {
  const std::size_t usual = given.jobs > 0 ? given.jobs : drill::usual_workers(file);
  return file.script != sim::plan{} || file.bounds.most == 0 ? std::min<std::size_t>(usual, 5) : usual;
}

drill::sweep_result watched_sweep(const drill_arguments& given, const drill_file& file) {
  const scenarios::report blank = drill::blank_report(file);
  drill::sweep_options options{
      .runs = given.runs,
      .time = given.time ? std::optional(files::parse_duration(*given.time, "--time")) : std::nullopt,
      .every_cause = given.all};
  std::ranges::transform(blank.claims, std::back_inserter(options.urgent), &scenarios::claim_report::matters);

  progress_line line;
  const watchdog if_stuck;
  drill::deployment programs(file, {{"--postgres", given.postgres}, {"--amqp", given.amqp}, {"--kafka", given.kafka}},
                             workers_for(given, file), [&line](const std::string& text) {
                               if (!line.update(text)) {
                                 throw std::runtime_error("interrupted");
                               }
                             });
  options.go_on = [&](std::uint64_t done, std::uint64_t left) {
    return line.update(done == 0 ? "the baseline run"
                                 : fmt::format("{} done, {} left", files::counted(done, "run"), left));
  };
  options.on_finding = [&](std::size_t claim, const sim::counterexample& found) {
    if (file.script == sim::plan{}) {
      scenarios::report so_far = blank;
      so_far.claims[claim].verdict = drill::verdict_on_finding(claim);
      so_far.claims[claim].counterexamples = {found};
      line.say("found: " + reports::counterexample_text(so_far, claim, 0, programs.nodes().names) + "\n");
    }
  };
  return sweep(file, programs, options);
}

}  // namespace

exit_code drill(const drill_arguments& given) {
  if (!given.kafka.empty() && !given.disposable) {
    throw files::input_error(
        "--kafka",
        "programs name their own topics, so a drill DELETES every record and consumer group of the cluster, before "
        "each run; add --disposable if it may, or leave out --kafka for a throwaway one");
  }
  prepare_outputs({{junit_output, given.junit}, {html_output, given.html}, {markdown_output, given.markdown}},
                  given.scenarios, given.json, given.out);
  files::require_folder_to_take_files(given.out, "--out " + given.out);
  const drill_file file = drill::read_drill_file(given.scenarios.front(), given.overrides);
  const drill::node_table nodes(file);
  const drill::sweep_result swept = watched_sweep(given, file);
  scenarios::report found = report_on(file, swept);
  files::findings_folder saved(given.out, file.name, drill::drill_claims(), given.scenarios);
  save_findings(found, file, nodes, saved);
  set_aside_stale_files(saved);

  if (given.json) {
    reports::print_line(reports::json_of(file.name, found, nodes.names));
  } else {
    const auto wanted = given.verbose ? reports::length::full : reports::length::brief;
    const std::string stories = reports::deciding_stories(found, nodes.names);
    const bool shows_run = stories.empty() && swept.singles == 0 && !swept.first_run.events.empty();
    std::cout << reports::heading(file.name, file.title) << reports::verdict_table(found, wanted)
              << (shows_run ? "\nThe first run:\n\n" + story_of(swept.first_run.events, swept.first_plan, nodes.names)
                            : stories)
              << reports::closing_text(found, wanted);
  }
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

}  // namespace outboxlab::cli
