#include "bench/report/sizing_page.hpp"

#include <fmt/format.h>

#include "bench/report/charts.hpp"
#include "bench/report/sizing_table.hpp"
#include "scenarios/file/embedded.hpp"
#include "scenarios/report/markup.hpp"

namespace outboxlab::bench {
namespace {

std::string html_table(const sizing& report, bool has_requirements) {
  const auto rows = sizing_cells(report, has_requirements);
  std::string html = R"(<div class="scroll"><table>)";
  for (std::size_t index = 0; index < rows.size(); ++index) {
    html += index > 0 && report.combinations[index - 1].cheapest ? R"(<tr class="cheapest">)" : "<tr>";
    for (const std::string& cell : rows[index]) {
      const bool bad = cell.starts_with("BREAKS") || cell == "missed" || cell == "never";
      html += fmt::format(R"(<{0}{1}>{2}</{0}>)", index == 0 ? "th" : "td", bad ? R"( class="bad")" : "",
                          scenarios::escaped(cell));
    }
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string section(std::string_view title, std::string_view explanation, const std::string& chart) {
  return fmt::format("<h2>{}</h2>\n<p class=\"dim\">{}</p>\n{}\n", title, explanation, chart);
}

std::string bar_sections(const std::vector<combination>& all) {
  const double needed = all.front().load.needed_per_s;
  const bool one_rate =
      std::ranges::all_of(all, [needed](const combination& each) { return each.load.needed_per_s == needed; });
  bar_chart throughput{.text = rate_text, .mark = one_rate ? needed : 0, .mark_label = "offered"};
  bar_chart latency{.text = seconds_text, .logarithmic = true};
  for (const combination& each : all) {
    const stage_capacity limit = each.capacity.bottleneck();
    const bool wrong = !each.broken_claims.empty();
    throughput.bars.push_back(
        {label_of(each), limit.messages_per_s, 0,
         fmt::format("{} ({}){}", rate_text(limit.messages_per_s), limit.stage, wrong ? ", breaks claims" : ""),
         wrong});
    const double median = seconds(each.load.read.commit_to_effect.percentile(0.5));
    const double tail = seconds(each.load.read.commit_to_effect.percentile(0.99));
    latency.bars.push_back({label_of(each), median, tail, seconds_text(median) + " / " + seconds_text(tail), false});
  }
  return section("Capacity",
                 "Messages a second that the slowest stage can sustain. A bar short of the dashed line falls behind.",
                 throughput.svg()) +
         section("Latency",
                 "From commit to effect: the median, and paler, the 99th percentile. The scale is logarithmic.",
                 latency.svg());
}

std::string time_sections(const std::vector<combination>& all) {
  line_chart unsent{.text = [](double rows) { return scenarios::with_commas(static_cast<std::uint64_t>(rows)); }};
  line_chart age{.text = seconds_text, .values_are_seconds = true};
  std::string legend = "<p>";
  for (const combination& each : all) {
    legend +=
        fmt::format(R"(<span class="key c{}">{}</span>)", unsent.lines.size() % 10, scenarios::escaped(label_of(each)));
    unsent.lines.push_back({label_of(each), {}});
    age.lines.push_back({label_of(each), {}});
    for (const backlog_sample& sample : each.load.read.backlog) {
      unsent.lines.back().points.emplace_back(seconds(sample.at), static_cast<double>(sample.unsent));
      age.lines.back().points.emplace_back(seconds(sample.at), seconds(sample.oldest));
    }
  }
  for (const sim::fault& each : all.front().design.experiment.script.faults) {
    if (each.at == nullptr) {
      unsent.outages.emplace_back(seconds(each.time), seconds(each.time + each.length));
    }
  }
  age.outages = unsent.outages;
  legend += "</p>";
  return section("Unsent rows", "Committed, and not yet stored by the broker.", unsent.svg() + legend) +
         section("Age of the oldest unsent row", "The figure to alert on.", age.svg() + legend);
}

}  // namespace

std::string sizing_page(const sizing& report, bool has_requirements, const std::vector<std::string>& notes) {
  const scenarios::scenario& first = report.combinations.front().design;
  std::string body = html_table(report, has_requirements);
  for (const std::string& note : notes) {
    body += fmt::format("<p{}>{}</p>\n", note.substr(3).starts_with("/s") ? R"( class="dim")" : "",
                        scenarios::escaped(note));
  }
  body += bar_sections(report.combinations) + time_sections(report.combinations);
  return scenarios::html_page(first.from.name, first.title, page_files().at("report.css"), body);
}

}  // namespace outboxlab::bench
