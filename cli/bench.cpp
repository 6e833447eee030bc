#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <iostream>

#include "bench/report/sizing_page.hpp"
#include "bench/report/sizing_table.hpp"
#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "scenarios/file/files.hpp"
#include "scenarios/report/json.hpp"
#include "scenarios/report/text.hpp"

namespace outboxlab::cli {
namespace {

using bench::seconds;

template <class Length>
json seconds_or_null(const std::optional<Length>& length) {
  return length ? json(seconds(*length)) : json();
}

json figures_of(const bench::combination& one) {
  const bench::readings& read = one.load.read;
  const auto milliseconds = [&read](double fraction) {
    return 1000 * seconds(read.commit_to_effect.percentile(fraction));
  };
  json line = json_line();
  line["set"] = json::object();
  for (const auto& [path, value] : one.set) {
    line["set"][path] = json_of(value);
  }
  line.update({{"throughput_per_s", one.load.throughput_per_s},
               {"latency_ms", {{"p50", milliseconds(0.5)}, {"p99", milliseconds(0.99)}, {"max", milliseconds(1)}}},
               {"backlog_peak", read.backlog_peak},
               {"oldest_unsent_s", seconds(read.oldest_unsent)},
               {"drain_s", seconds_or_null(read.drain)},
               {"duplicates", read.duplicates},
               {"wasted_polls", read.wasted_polls},
               {"lock_waits", one.load.lock_waits},
               {"unfinished", read.committed - std::min(read.committed, read.applied)},
               {"bottleneck", one.capacity.bottleneck().stage},
               {"headroom", one.headroom()},
               {"shortest_safe_lease_s", seconds_or_null(one.shortest_safe_lease())},
               {"keeps_claims", one.broken_claims.empty()},
               {"meets_requirements", one.unmet.empty()},
               {"cheapest", one.cheapest},
               {"modelled", true},
               {"costs_measured", json_of(one.design.values.at("costs.measured"))}});
  return line;
}

json details_of(const bench::combination& one) {
  json line = figures_of(one);
  line["broken_claims"] = one.broken_claims;
  line["warnings"] = one.design.warnings;
  std::ranges::copy(one.load.warnings, std::back_inserter(line["warnings"]));
  for (const auto& [stage, capacity] : one.capacity.stages) {
    line["capacity_per_s"][std::string(stage)] = capacity;
  }
  for (const bench::backlog_sample& each : one.load.read.backlog) {
    line["backlog"].push_back(
        {{"time_s", seconds(each.at)}, {"unsent", each.unsent}, {"oldest_s", seconds(each.oldest)}});
  }
  return line;
}

/// Text is quoted. It is only ever a setting's checked value or a name of ours, so it cannot be a formula.
std::string csv_cell(const json& value) {
  if (value.is_string() || value.is_array()) {
    return '"' + boost::replace_all_copy(value.is_string() ? value.get<std::string>() : value.dump(), "\"", "\"\"") +
           '"';
  }
  return value.is_null() ? "" : value.dump();
}

/// The JSON's figures, a column each.
std::string csv_of(const bench::sizing& report) {
  std::string text;
  for (const bench::combination& one : report.combinations) {
    std::vector<std::string> headings;
    std::vector<std::string> cells;
    for (const json flat = figures_of(one).flatten(); const auto& [path, value] : flat.items()) {
      if (!path.starts_with("/set")) {
        headings.push_back(boost::replace_all_copy(path.substr(1), "/", "_"));
        cells.push_back(csv_cell(value));
      }
    }
    for (std::ptrdiff_t column = 0; const auto& [path, value] : one.set) {
      headings.insert(headings.begin() + column, path);
      cells.insert(cells.begin() + column++, csv_cell(json_of(value)));
    }
    text += text.empty() ? fmt::format("{}\r\n", fmt::join(headings, ",")) : "";
    text += fmt::format("{}\r\n", fmt::join(cells, ","));
  }
  return text;
}

std::string aligned(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    std::ranges::transform(widths, row, widths.begin(),
                           [](std::size_t width, const std::string& cell) { return std::max(width, cell.size()); });
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      text += fmt::format("{:>{}}", row[column], widths[column] + 2);
    }
    text += "\n";
  }
  return text;
}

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
         return progress.update(fmt::format("{} of {} done", done, scenarios::counted(all, "combination")));
       }});
}

}  // namespace

exit_code run_bench(const bench_arguments& given) {
  const bench::sizing report = watched_sizing(given);
  if (report.combinations.empty()) {
    std::cerr << "outboxlab: interrupted before any combination had finished\n";
    return inconclusive;
  }
  const std::vector<std::string> notes =
      sizing_notes(report, given.require, given.runs.value_or(scenarios::default_runs));
  if (given.json) {
    std::ranges::for_each(report.combinations, print_line, details_of);
  } else {
    const scenarios::scenario& first = report.combinations.front().design;
    std::cout << scenarios::heading(first.from.name, first.title)
              << aligned(sizing_cells(report, !given.require.empty())) << "\n";
    std::ranges::for_each(notes, [](const std::string& each) { std::cout << scenarios::wrapped("", each); });
  }
  if (!given.csv.empty()) {
    scenarios::write_file(given.csv, csv_of(report));
  }
  if (!given.html.empty()) {
    scenarios::write_file(given.html, sizing_page(report, !given.require.empty(), notes));
  }
  if (!report.complete) {
    return inconclusive;
  }
  return given.require.empty() || std::ranges::any_of(report.combinations, &bench::combination::cheapest) ? as_expected
                                                                                                          : differs;
}

}  // namespace outboxlab::cli
