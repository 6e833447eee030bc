#include <fmt/format.h>

#include <iostream>

#include "bench/report/sizing_data.hpp"
#include "bench/report/sizing_page.hpp"
#include "bench/report/sizing_table.hpp"
#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "cli/progress.hpp"
#include "files/output/counts.hpp"
#include "reports/json.hpp"
#include "reports/text.hpp"

namespace outboxlab::cli {
namespace {

bench::sizing watched_sizing(const bench_arguments& given) {
  progress_line progress;
  return bench::run_sizing(
      scenarios::find_source(given.scenarios.front(), given.overrides),
      {.vary = given.vary,
       .require = given.require,
       .runs = given.runs.value_or(scenarios::default_runs),
       .seed = given.seed,
       .jobs = given.jobs,
       .go_on = [&progress](std::size_t done, std::size_t all) {
         return progress.update(fmt::format("{} of {} done", done, files::counted(all, "combination")));
       }});
}

}  // namespace

exit_code run_bench(const bench_arguments& given) {
  prepare_outputs({{csv_output, given.csv}, {html_output, given.html}}, given.scenarios, given.json);
  const bench::sizing report = watched_sizing(given);
  if (report.combinations.empty()) {
    std::cerr << "outboxlab: interrupted before any combination had finished\n";
    return inconclusive;
  }
  const std::vector<std::string> notes =
      sizing_notes(report, given.require, given.runs.value_or(scenarios::default_runs));
  if (given.json) {
    std::ranges::for_each(report.combinations, reports::print_line, bench::details_of);
  } else {
    const scenarios::scenario& first = report.combinations.front().design;
    std::cout << reports::heading(first.from.name, first.title)
              << reports::aligned(sizing_cells(report, !given.require.empty()), true) << "\n";
    std::ranges::for_each(notes, [](const std::string& each) { std::cout << reports::wrapped("", each); });
  }
  write_output({csv_output, given.csv}, [&] { return csv_of(report); });
  write_output({html_output, given.html}, [&] { return sizing_page(report, !given.require.empty(), notes); });
  if (!report.complete) {
    return inconclusive;
  }
  return given.require.empty() || std::ranges::any_of(report.combinations, &bench::combination::cheapest) ? as_expected
                                                                                                          : differs;
}

}  // namespace outboxlab::cli
