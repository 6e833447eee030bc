#include <fmt/format.h>

#include <iostream>
#include <thread>

#include "cli/commands.hpp"
#include "cli/live/watchdog.hpp"
#include "cli/outputs.hpp"
#include "cli/progress.hpp"
#include "cli/review.hpp"
#include "drill/report/drill_report.hpp"
#include "drill/config/claims.hpp"
#include "files/output/counts.hpp"
#include "files/input/durations.hpp"
#include "files/input/reading.hpp"
#include "reports/json.hpp"
#include "reports/junit.hpp"
#include "reports/text.hpp"
#include "sim/core/story.hpp"

namespace outboxlab::cli {
namespace {

using live::drill::drill_file;

/// A file's own plan needs only the lanes for its repeats.
std::size_t lanes_for(const drill_arguments& given, const drill_file& file) {
  const std::size_t usual = given.jobs > 0 ? given.jobs : live::drill::usual_lanes(file);
  return file.script != sim::plan{} || file.bounds.most == 0 ? std::min<std::size_t>(usual, 5) : usual;
}

live::drill::sweep_result watched_sweep(const drill_arguments& given, const drill_file& file) {
  const scenarios::report blank = live::drill::blank_report(file);
  live::drill::sweep_options options{
      .runs = given.runs,
      .time = given.time ? std::optional(scenarios::parse_duration(*given.time, "--time")) : std::nullopt,
      .every_cause = given.all};
  std::ranges::transform(blank.claims, std::back_inserter(options.urgent), &scenarios::claim_report::matters);

  progress_line line;
  const watchdog if_stuck;
  live::drill::rig programs(file, {given.postgres, given.amqp, given.kafka}, lanes_for(given, file),
                            [&line](const std::string& text) {
                              if (!line.update(text)) {
                                throw std::runtime_error("interrupted");
                              }
                            });
  options.go_on = [&](std::uint64_t done, std::uint64_t left) {
    return line.update(done == 0 ? "the plain run"
                                 : fmt::format("{} done, {} left", scenarios::counted(done, "run"), left));
  };
  options.on_finding = [&](std::size_t claim, const sim::counterexample& found) {
    if (file.script == sim::plan{}) {
      scenarios::report so_far = blank;
      so_far.claims[claim].verdict = live::drill::verdict_on_finding(claim);
      so_far.claims[claim].counterexamples = {found};
      line.say("found: " + counterexample_text(so_far, claim, 0, programs.nodes().names) + "\n");
    }
  };
  return sweep(file, programs, options);
}

}  // namespace

exit_code drill(const drill_arguments& given) {
  if (!given.kafka.empty() && !given.disposable) {
    throw scenarios::input_error(
        "--kafka",
        "programs name their own topics, so a drill DELETES every record and consumer group of the cluster, before "
        "each run; add --disposable if it may, or leave out --kafka for a throwaway one");
  }
  prepare_outputs({{junit_output, given.junit}, {html_output, given.html}, {markdown_output, given.markdown}},
                  given.scenarios, given.json, given.out);
  scenarios::require_folder_to_take_files(given.out, "--out " + given.out);
  const drill_file file = live::drill::read_drill_file(given.scenarios.front(), given.overrides);
  const live::drill::cast nodes(file);
  const live::drill::sweep_result swept = watched_sweep(given, file);
  scenarios::report found = report_on(file, swept);
  scenarios::findings_folder saved(given.out, file.name, live::drill::drill_claims(), given.scenarios);
  save_findings(found, file, nodes, saved);
  set_aside_stale_files(saved);

  if (given.json) {
    scenarios::print_line(scenarios::json_of(file.name, found, nodes.names));
  } else {
    const auto wanted = given.verbose ? scenarios::length::full : scenarios::length::brief;
    const std::string stories = deciding_stories(found, nodes.names);
    const bool shows_run = stories.empty() && swept.singles == 0 && !swept.first_run.events.empty();
    std::cout << scenarios::heading(file.name, file.title) << verdict_table(found, wanted)
              << (shows_run ? "\nThe first run:\n\n" + story_of(swept.first_run.events, swept.first_plan, nodes.names)
                            : stories)
              << closing_text(found, wanted);
  }
  scenarios::junit_report junit;
  junit.add(file.name, found, nodes.names);
  write_output({junit_output, given.junit}, [&] { return junit.xml(); });
  const auto draw = [&](const sim::counterexample& each, std::size_t claim) {
    return timeline_of(each, nodes.names, found, claim);
  };
  write_review(
      given,
      {{file.name, file.title, nodes.names, found, scenarios::roles_in(swept.first_run.sites, nodes.names), {}, draw}});
  return exit_code_of(found.overall());
}

}  // namespace outboxlab::cli
