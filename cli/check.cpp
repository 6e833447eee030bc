#include "scenarios/analysis/check.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "cli/progress.hpp"
#include "cli/remedies.hpp"
#include "cli/review.hpp"
#include "files/input/durations.hpp"
#include "files/output/counts.hpp"
#include "files/output/writing.hpp"
#include "reports/json.hpp"
#include "reports/junit.hpp"
#include "reports/stories.hpp"
#include "reports/text.hpp"
#include "scenarios/analysis/saving.hpp"
#include "sim/search/mpi/mpi_job.hpp"

namespace outboxlab::cli {
namespace {

using namespace std::chrono_literals;

scenarios::check_options options_from(const check_arguments& given, const sim::mpi_job& peers) {
  constexpr std::uint64_t as_many_as_fit = 1'000'000'000'000;
  return {.runs = given.time && !given.runs ? as_many_as_fit : given.runs,
          .seed = given.seed,
          .exhaustive = given.exhaustive,
          .time = given.time ? std::optional(files::parse_duration(*given.time, "--time")) : std::nullopt,
          .every_cause = given.all,
          .beyond = true,
          .strict = given.strict,
          // An MPI launcher starts a process for each core, so the default there is one thread.
          .search = {.jobs = given.jobs == 0 && sim::mpi_job::under_launcher() ? 1 : given.jobs,
                     .part = peers.rank(),
                     .parts = peers.size()}};
}

/// The progress line: "1,200 runs of about 3,000,000 (0%), about 4 min left".
std::string progress_text(const sim::search_progress& so_far, sim::duration spent) {
  std::string runs = files::counted(so_far.runs, "run");
  if (so_far.runs == 0 || so_far.runs >= so_far.expected_runs) {
    return runs;
  }
  const double done = static_cast<double>(so_far.runs) / static_cast<double>(so_far.expected_runs);
  const std::chrono::duration<double> left =
      std::min<std::chrono::duration<double>>(spent * (1 / done - 1), 36500 * 24h);
  return fmt::format("{} of about {} ({:.0f}%), about {} left", runs, files::with_commas(so_far.expected_runs),
                     100 * done, sim::rounded_text(std::chrono::ceil<std::chrono::seconds>(left)));
}

/// Runs the search across all MPI processes. Every process gets the result of the whole job.
scenarios::search_summary search_together(const scenarios::scenario& subject, scenarios::check_options options,
                                          const sim::mpi_job& peers) {
  progress_line progress;
  options.search.go_on = [&, start = std::chrono::steady_clock::now()](const sim::search_progress& so_far) {
    const sim::duration spent = std::chrono::steady_clock::now() - start;
    return progress.update(subject.from.name + ": " +
                           (options.time ? files::counted(so_far.runs, "run") : progress_text(so_far, spent)));
  };
  options.search.exchange = [&](sim::search_result round) {
    return peers.merge(std::move(round), subject.experiment, subject.family->name);
  };
  return run_search(subject, options);
}

scenarios::report watched_report(const scenarios::scenario& subject, scenarios::check_options options,
                                 const scenarios::search_summary& searched) {
  progress_line progress;
  options.search.go_on = [&](const sim::search_progress& /*so_far*/) {
    return progress.update(subject.from.name + ": beyond the bounds");
  };
  return report_on(subject, options, searched);
}

/// Loads the scenarios. Only the MPI leader reads the files, so it finds any bad input before the others start.
std::vector<scenarios::scenario> shared_scenarios(const check_arguments& given, const sim::mpi_job& peers) {
  std::vector<scenarios::scenario> loaded;
  std::vector<std::string> texts;
  if (peers.leads()) {
    prepare_outputs({{junit_output, given.junit}, {html_output, given.html}, {markdown_output, given.markdown}},
                    given.scenarios, given.json, given.out.value_or(usual_out));
    if (given.out) {
      files::require_folder_to_take_files(*given.out, "--out " + *given.out);
    }
    files::mistakes found;
    for (const std::string& name : given.scenarios) {
      found.attempt(
          [&] { texts.push_back(loaded.emplace_back(load(scenarios::find_source(name, given.overrides))).from.text); });
    }
    found.raise();
  }
  texts = peers.broadcast(std::move(texts));
  while (loaded.size() < texts.size()) {
    loaded.push_back(scenarios::load({given.scenarios[loaded.size()], texts[loaded.size()], given.overrides}));
  }
  return loaded;
}

/// Saves the replay files, or only warns if it cannot. A check in a read-only folder must still give its verdicts.
void save_if_possible(scenarios::report& found, const scenarios::scenario& subject, const check_arguments& given) {
  const std::string folder = given.out.value_or(usual_out);
  try {
    files::require_folder_to_take_files(folder, folder);
  } catch (const files::input_error& refusal) {
    found.warnings.push_back(
        fmt::format("no replay file is saved, as {}; name another folder with --out", refusal.what()));
    return;
  }
  files::findings_folder saved(folder, subject.from.name, subject.family->claims, given.scenarios);
  save_replays(found, subject, saved);
  set_aside_stale_files(saved);
}

bool breaks_what_matters(const scenarios::report& found) {
  return std::ranges::any_of(found.claims, [](const auto& each) {
    return each.matters() && each.verdict == sim::verdict::violated && !each.is_accepted();
  });
}

/// The command to suggest next: `advise` for a broken design, or else a longer search or a review page.
std::string next_command(const scenarios::scenario& subject, const scenarios::report& found,
                         const check_arguments& given) {
  const std::string design = design_arguments(subject);
  if (breaks_what_matters(found)) {
    // Suggest the same --runs and --seed, as a shorter search or another seed might miss what this search found.
    const bool searched_longer =
        !given.exhaustive && found.runs > scenarios::default_runs && (given.runs || given.time);
    return fmt::format("outboxlab advise {}{}{}", design, searched_longer ? fmt::format(" --runs {}", found.runs) : "",
                       given.seed != 1 ? fmt::format(" --seed {}", given.seed) : "");
  }
  return given.time || given.exhaustive ? "outboxlab check " + design + " --html review.html"
                                        : "outboxlab check " + design + " --time 1m";
}

void print_report(const scenarios::scenario& subject, const scenarios::report& found, const check_arguments& given) {
  const auto wanted = given.verbose ? reports::length::full : reports::length::brief;
  std::cout << reports::heading(subject.from.name, subject.title) << reports::verdict_table(found, wanted)
            << reports::deciding_stories(found, subject.names) << reports::breaking_conditions(found, wanted)
            << reports::closing_text(found, wanted, next_command(subject, found, given)) << std::flush;
}

/// Prints a table of all designs, the stories of unexpected violations, and one overall result.
void print_comparison(const std::vector<reports::reviewed>& designs, scenarios::standing worst, bool with_details) {
  std::cout << reports::aligned(comparison_of(designs), false) << "\n  " << reports::comparison_key << "\n";
  for (const reports::reviewed& each : with_details ? std::span(designs) : std::span<const reports::reviewed>()) {
    std::string details = each.found.overall() == scenarios::standing::differs
                              ? reports::deciding_stories(each.found, each.names) +
                                    reports::breaking_conditions(each.found, reports::length::brief)
                              : "";
    for (const std::string& warning : each.found.warnings) {
      details += reports::wrapped("warning: ", warning);
    }
    std::cout << (details.empty() ? "" : "\n" + sim::printable(each.name) + ":\n" + details);
  }
  std::cout << fmt::format("\nEach verdict comes from a search, not a proof{}.\n\nResult: {}\n",
                           with_details ? "; --verbose adds each design's own report" : "",
                           reports::result_text(worst));
}

}  // namespace

exit_code check(const check_arguments& given) {
  if (sim::mpi_job::under_launcher() && !sim::mpi_job::is_available()) {
    throw files::input_error("mpirun", "this outboxlab was built without MPI; run ./lab build --mpi");
  }
  const sim::mpi_job peers;
  const scenarios::check_options options = options_from(given, peers);
  const std::vector<scenarios::scenario> loaded = shared_scenarios(given, peers);
  if (!peers.leads()) {
    std::ranges::for_each(loaded, [&](const scenarios::scenario& each) { search_together(each, options, peers); });
    return as_expected;
  }

  auto worst = scenarios::standing::as_expected;
  reports::junit_report junit;
  std::vector<reports::reviewed> designs;
  for (const scenarios::scenario& each : loaded) {
    if (progress_line::interrupted() && !sim::mpi_job::under_launcher()) {
      worst = std::max(worst, scenarios::standing::inconclusive);
      break;
    }
    scenarios::report found = watched_report(each, options, search_together(each, options, peers));
    save_if_possible(found, each, given);
    if (given.json) {
      reports::print_line(reports::json_of(each.from.name, found, each.names));
    } else if (loaded.size() == 1 || given.verbose) {
      print_report(each, found, given);
      std::cout << (loaded.size() > 1 ? "\n" : "");
    }
    junit.add(each.from.name, found, each.names);
    annotate(each.from.name, found, each.names);
    worst = std::max(worst, found.overall());
    designs.push_back(reports::review_of(each, std::move(found)));
  }
  if (!given.json && loaded.size() > 1) {
    print_comparison(designs, worst, !given.verbose);
  }
  write_output({junit_output, given.junit}, [&] { return junit.xml(); });
  for (std::size_t index = 0; wants_review(given) && index < designs.size(); ++index) {
    add_sizing(loaded[index], designs[index]);
    if (breaks_what_matters(designs[index].found) && !progress_line::interrupted()) {
      add_advice(watched_advice(loaded[index], given), loaded[index], designs[index]);
    }
  }
  write_review(given, designs);
  return exit_code_of(worst);
}

}  // namespace outboxlab::cli
