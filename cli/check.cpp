#include "scenarios/check.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <iostream>

#include "cli/json.hpp"
#include "cli/junit.hpp"
#include "cli/progress.hpp"
#include "cli/text.hpp"
#include "scenarios/durations.hpp"

namespace outboxlab::cli {
namespace {

scenarios::check_options options_from(const check_arguments& given) {
  constexpr std::uint64_t as_many_as_fit = 1'000'000'000'000;
  return {.runs = given.runs.value_or(given.time ? as_many_as_fit : scenarios::default_runs),
          .seed = given.seed,
          .exhaustive = given.exhaustive,
          .time = given.time ? std::optional(scenarios::parse_duration(*given.time, "--time")) : std::nullopt,
          .every_cause = given.all,
          .search = {.jobs = given.jobs}};
}

scenarios::report watched_check(const scenarios::scenario& of, scenarios::check_options options) {
  progress_line progress;
  options.search.go_on = [&](const sim::search_progress& so_far) {
    const std::string share = options.time ? "" : fmt::format(" ({}%)", 100 * so_far.shares_begun / so_far.shares);
    return progress.update(fmt::format("{}: {}{}", of.from.name, scenarios::counted(so_far.runs, "run"), share));
  };
  return scenarios::check(of, options);
}

}  // namespace

exit_code check(const check_arguments& given) {
  const scenarios::check_options options = options_from(given);
  std::vector<scenarios::scenario> loaded;
  for (const std::string& name : given.scenarios) {
    loaded.push_back(load(scenarios::find_source(name, given.overrides)));
  }

  auto worst = scenarios::standing::as_expected;
  junit_report junit;
  std::multiset<std::string> stems;
  for (const scenarios::scenario& each : loaded) {
    if (progress_line::interrupted()) {
      worst = std::max(worst, scenarios::standing::inconclusive);
      break;
    }
    scenarios::report found = watched_check(each, options);
    const std::string stem = *stems.insert(std::filesystem::path(each.from.name).stem().string());
    save_replays(found, each, given.out, stems.count(stem) == 1 ? stem : fmt::format("{}~{}", stem, stems.count(stem)));
    if (given.json) {
      print_line(json_of(each.from.name, found, each.names));
    } else {
      std::cout << (stems.size() > 1 ? "\n" : "") << heading(each.from.name, each.title) << verdict_table(found)
                << deciding_stories(found, each.names) << closing_text(found) << std::flush;
    }
    junit.add(each.from.name, found, each.names);
    worst = std::max(worst, found.overall());
  }
  junit.write(given.junit);
  return exit_code_of(worst);
}

}  // namespace outboxlab::cli
