#include "scenarios/analysis/check.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "scenarios/file/durations.hpp"
#include "scenarios/report/json.hpp"
#include "scenarios/report/junit.hpp"
#include "scenarios/report/text.hpp"
#include "sim/search/mpi/mpi_job.hpp"

namespace outboxlab::cli {
namespace {

scenarios::check_options options_from(const check_arguments& given, const sim::mpi_job& peers) {
  constexpr std::uint64_t as_many_as_fit = 1'000'000'000'000;
  return {.runs = given.runs.value_or(given.time ? as_many_as_fit : scenarios::default_runs),
          .seed = given.seed,
          .exhaustive = given.exhaustive,
          .time = given.time ? std::optional(scenarios::parse_duration(*given.time, "--time")) : std::nullopt,
          .every_cause = given.all,
          // A launcher starts a process for each core.
          .search = {.jobs = given.jobs == 0 && sim::mpi_job::under_launcher() ? 1 : given.jobs,
                     .part = peers.rank(),
                     .parts = peers.size()}};
}

sim::search_result watched_search(const scenarios::scenario& subject, scenarios::check_options options) {
  progress_line progress;
  options.search.go_on = [&](const sim::search_progress& so_far) {
    const std::string percent = options.time ? "" : fmt::format(" ({}%)", 100 * so_far.chunks_begun / so_far.chunks);
    return progress.update(fmt::format("{}: {}{}", subject.from.name, scenarios::counted(so_far.runs, "run"), percent));
  };
  return run_search(subject, options);
}

/// Only the leader reads the files, and it finds any bad input before the others start.
std::vector<scenarios::scenario> shared_scenarios(const check_arguments& given, const sim::mpi_job& peers) {
  std::vector<scenarios::scenario> loaded;
  std::vector<std::string> texts;
  for (const std::string& name : peers.leads() ? given.scenarios : std::vector<std::string>()) {
    texts.push_back(loaded.emplace_back(load(scenarios::find_source(name, given.overrides))).from.text);
  }
  texts = peers.broadcast(std::move(texts));
  while (loaded.size() < texts.size()) {
    loaded.push_back(scenarios::load({given.scenarios[loaded.size()], texts[loaded.size()], given.overrides}));
  }
  return loaded;
}

/// The leader's result is that of the whole job.
sim::search_result search_together(const scenarios::scenario& subject, const scenarios::check_options& options,
                                   const sim::mpi_job& peers) {
  return peers.merge(watched_search(subject, options), subject.experiment, subject.family->name);
}

}  // namespace

exit_code check(const check_arguments& given) {
  if (sim::mpi_job::under_launcher() && !sim::mpi_job::is_available()) {
    throw scenarios::input_error("mpirun", "this outboxlab was built without MPI; run ./lab build --mpi");
  }
  const sim::mpi_job peers;
  const scenarios::check_options options = options_from(given, peers);
  const std::vector<scenarios::scenario> loaded = shared_scenarios(given, peers);
  if (!peers.leads()) {
    std::ranges::for_each(loaded, [&](const scenarios::scenario& each) { search_together(each, options, peers); });
    return as_expected;
  }

  auto worst = scenarios::standing::as_expected;
  scenarios::junit_report junit;
  std::multiset<std::string> stems;
  for (const scenarios::scenario& each : loaded) {
    if (progress_line::interrupted() && !sim::mpi_job::under_launcher()) {
      worst = std::max(worst, scenarios::standing::inconclusive);
      break;
    }
    scenarios::report found = report_on(each, options, search_together(each, options, peers));
    const std::string stem = *stems.insert(std::filesystem::path(each.from.name).stem().string());
    save_replays(found, each, given.out, stems.count(stem) == 1 ? stem : fmt::format("{}~{}", stem, stems.count(stem)));
    if (given.json) {
      scenarios::print_line(scenarios::json_of(each.from.name, found, each.names));
    } else {
      std::cout << (stems.size() > 1 ? "\n" : "") << scenarios::heading(each.from.name, each.title)
                << verdict_table(found) << deciding_stories(found, each.names) << closing_text(found) << std::flush;
    }
    junit.add(each.from.name, found, each.names);
    worst = std::max(worst, found.overall());
  }
  junit.write(given.junit);
  return exit_code_of(worst);
}

}  // namespace outboxlab::cli
