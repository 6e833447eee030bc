#include "bench/report/sizing_data.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>

namespace outboxlab::bench {
namespace {

using reports::json;
using reports::json_line;
using reports::json_of;

template <class Length>
json seconds_or_null(const std::optional<Length>& length) {
  return length ? json(seconds(*length)) : json();
}

json figures_of(const combination& one) {
  const readings& read = one.load.read;
  const auto in_milliseconds = [](const histogram& lengths) {
    const auto at = [&lengths](double fraction) { return 1000 * seconds(lengths.percentile(fraction)); };
    return json{{"p50", at(0.5)}, {"p99", at(0.99)}, {"max", at(1)}};
  };
  json line = json_line();
  line["set"] = json::object();
  for (const auto& [path, value] : one.set) {
    line["set"][path] = json_of(value);
  }
  line.update({{"throughput_per_s", one.load.throughput_per_s},
               {"latency_ms", in_milliseconds(read.commit_to_effect)},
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
               {"costs_measured", json_of(one.design.values.at("costs.measured"))},
               {"arrival_latency_ms", in_milliseconds(read.arrival_to_effect)}});
  return line;
}

/// One CSV cell. Text is always a validated setting or a built-in name, so it cannot be a spreadsheet formula.
std::string csv_cell(const json& value) {
  if (value.is_string() || value.is_array()) {
    return '"' + boost::replace_all_copy(value.is_string() ? value.get<std::string>() : value.dump(), "\"", "\"\"") +
           '"';
  }
  return value.is_null() ? "" : value.dump();
}

}  // namespace

json details_of(const combination& one) {
  json line = figures_of(one);
  line["broken_claims"] = one.broken_claims;
  line["short_stages"] = one.short_stages();
  line["warnings"] = one.design.warnings;
  std::ranges::copy(one.load.warnings, std::back_inserter(line["warnings"]));
  for (const auto& [stage, capacity] : one.capacity.stages) {
    line["capacity_per_s"][std::string(stage)] = capacity;
  }
  for (const backlog_sample& each : one.load.read.backlog) {
    line["backlog"].push_back(
        {{"time_s", seconds(each.at)}, {"unsent", each.unsent}, {"oldest_s", seconds(each.oldest)}});
  }
  return line;
}

std::string csv_of(const sizing& report) {
  std::string text;
  for (const combination& one : report.combinations) {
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

}  // namespace outboxlab::bench
