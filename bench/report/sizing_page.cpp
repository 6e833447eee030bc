#include "bench/report/sizing_page.hpp"

#include <fmt/format.h>

#include "bench/report/charts.hpp"
#include "bench/report/sizing_table.hpp"
#include "files/output/counts.hpp"
#include "reports/markup.hpp"
#include "scenarios/file/embedded.hpp"

namespace outboxlab::bench {
namespace {

std::string html_table(const sizing& report, bool has_requirements) {
  constexpr std::size_t most_columns = 17;
  const auto rows = sizing_cells(report, has_requirements);
  std::string html =
      fmt::format(R"(<table class="figures{}"><thead><tr>)", rows.front().size() > most_columns ? " cards" : "");
  for (const std::string& heading : rows.front()) {
    html += fmt::format("<th>{}</th>", reports::escaped(heading));
  }
  html += "</tr></thead>\n";
  for (std::size_t index = 1; index < rows.size(); ++index) {
    html += report.combinations[index - 1].cheapest ? R"(<tr class="cheapest">)" : "<tr>";
    for (std::size_t column = 0; const std::string& cell : rows[index]) {
      const bool bad = cell.starts_with("BREAKS") || cell == "INCONCLUSIVE" || cell == "missed" ||
                       cell == "OVERLOADED" || cell == "never";
      html += fmt::format("<td{}><b>{}</b>{}</td>", bad ? R"( class="bad")" : "",
                          reports::escaped(rows.front()[column++]), reports::escaped(cell));
    }
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

std::string chart_label(const combination& one) { return label_of(one) + (one.cheapest ? " (CHEAPEST)" : ""); }

limit_mark required(const sizing& report, std::string_view figure) {
  const auto found = report.limits.find(figure);
  return found != report.limits.end() ? limit_mark{found->second, fmt::format("the limit on {}", figure)}
                                      : limit_mark{};
}

std::string section(std::string_view title, std::string_view explanation, const std::string& chart) {
  return fmt::format("<h2>{}</h2>\n<p class=\"dim\">{}</p>\n{}\n", title, explanation, chart);
}

std::string bar_sections(const sizing& report) {
  const std::vector<combination>& all = report.combinations;
  const double needed = all.front().load.needed_per_s;
  const bool one_rate =
      std::ranges::all_of(all, [needed](const combination& each) { return each.load.needed_per_s == needed; });
  bar_chart throughput{.text = rate_text, .limit = {one_rate ? needed : 0, "the load that is offered"}};
  bar_chart latency{.text = seconds_text, .logarithmic = true, .limit = required(report, "p99")};
  for (const combination& each : all) {
    const stage_capacity limit = each.capacity.bottleneck();
    const bool wrong = each.violates_claims;
    throughput.bars.push_back(
        {chart_label(each), limit.messages_per_s, 0,
         fmt::format("{} ({}){}", rate_text(limit.messages_per_s), limit.stage, wrong ? ", breaks claims" : ""),
         wrong});
    const double median = seconds(each.load.read.commit_to_effect.percentile(0.5));
    const double tail = seconds(each.load.read.commit_to_effect.percentile(0.99));
    latency.bars.push_back({chart_label(each), median, tail, seconds_text(median) + " / " + seconds_text(tail), false});
  }
  return section("Capacity",
                 "Messages a second that the slowest stage can sustain. A bar short of the dashed line falls behind.",
                 throughput.html()) +
         section("Latency",
                 "From commit to effect: the median, and paler, the 99th percentile. The scale is logarithmic.",
                 latency.html());
}

std::string time_sections(const sizing& report) {
  line_chart unsent{.text = [](double rows) { return files::with_commas(static_cast<std::uint64_t>(rows)); },
                    .limit = required(report, "backlog")};
  line_chart age{.text = seconds_text, .values_are_seconds = true, .limit = required(report, "oldest")};
  for (const combination& each : report.combinations) {
    unsent.lines.push_back({chart_label(each), {}, each.cheapest});
    age.lines.push_back(unsent.lines.back());
    for (const backlog_sample& sample : each.load.read.backlog) {
      unsent.lines.back().points.emplace_back(seconds(sample.at), static_cast<double>(sample.unsent));
      age.lines.back().points.emplace_back(seconds(sample.at), seconds(sample.oldest));
    }
  }
  const scenarios::scenario& first = report.combinations.front().design;
  for (const sim::fault& each : first.experiment.script.faults) {
    if (const auto victim = each.target ? each.target : each.node; each.at == nullptr) {
      unsent.shaded.push_back({seconds(each.time), seconds(each.time + each.length),
                               std::string(each.kind->name) + (victim ? " of " + first.names.label(*victim) : "")});
    }
  }
  age.shaded = unsent.shaded;
  return section("Unsent rows", "Committed, and not yet stored by the broker.", unsent.html()) +
         section("Age of the oldest unsent row", "The figure to alert on.", age.html());
}

}  // namespace

std::string sizing_page(const sizing& report, bool has_requirements, const std::vector<std::string>& notes) {
  const scenarios::scenario& first = report.combinations.front().design;
  std::string body = html_table(report, has_requirements);
  for (const std::string& note : notes) {
    const bool is_legend = note.starts_with("msg/s:") || note.starts_with("req/s:");
    body += fmt::format("<p{}>{}</p>\n", is_legend ? R"( class="dim")" : "", reports::escaped(note));
  }
  body += bar_sections(report) + time_sections(report);
  return reports::html_page(first.from.name, first.title,
                            fmt::format("{}{}", page_files().at("report.css"), page_files().at("sizing.css")), body);
}

}  // namespace outboxlab::bench
