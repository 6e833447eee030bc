#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "files/output/counts.hpp"
#include "reports/markup.hpp"
#include "reports/timeline.hpp"
#include "scenarios/file/embedded.hpp"

namespace outboxlab::reports {
namespace {

/// The grid line in the middle of a lane, where arrows start. Column 1 holds the time, and each lane has two columns.
std::size_t middle_of(std::size_t lane) { return 2 * lane + 3; }

std::string columns_of(const timeline::row& shown, std::size_t lanes) {
  const auto [left, right] = std::minmax(shown.from, shown.to);
  if (shown.is == timeline::sort::quiet || shown.is == timeline::sort::violation) {
    return "2/-1";
  }
  if (left != right) {
    return fmt::format("{}/{}", middle_of(left), middle_of(right));
  }
  const std::size_t reach = left == 0 || left + 1 == lanes ? 1 : 2;
  return fmt::format("{}/{}", middle_of(left) - reach, middle_of(left) + reach);
}

/// One row as HTML. With `steps`, the row's radio button is placed over its text. The browser scrolls to the selected
/// button, and so keeps the text in view.
std::string row_html(const timeline& run, std::size_t index, bool steps) {
  constexpr std::array<std::string_view, 5> sorts{"note", "arrow", "fault", "quiet", "violation"};
  const timeline::row& shown = run.rows[index];
  std::string html =
      fmt::format(R"(<label class="row {}{}{} m{} m{}"><time>{}</time>)", sorts.at(sim::number(shown.is)),
                  shown.to < shown.from ? " back" : "", shown.lost ? " lost" : "", number(shown.message),
                  number(shown.other != sim::message_id::none ? shown.other : shown.message),
                  shown.is == timeline::sort::quiet ? "" : sim::rounded_text(shown.time));
  if (shown.is != timeline::sort::quiet && shown.is != timeline::sort::violation) {
    html += fmt::format(R"(<b class="who">{}{}</b>)", escaped(run.lanes[shown.from]),
                        shown.from != shown.to ? " &rarr; " + escaped(run.lanes[shown.to]) : "");
  }
  for (const timeline::bar& each : run.bars) {
    if (each.first <= index && index <= each.last) {
      html += fmt::format(R"(<i class="bar {0}" title="{0}" style="grid-column:{1}/span 2"></i>)", each.what,
                          middle_of(each.lane) - 1);
    }
  }
  const std::string button = steps ? fmt::format(R"(<input type="radio" name="step" id="r{}" class="s{}"{}>)", index,
                                                 shown.state, index == 0 ? " checked" : "")
                                   : "";
  return html +
         fmt::format(R"(<span class="say" style="grid-column:{}"><span>{}{}{}</span></span></label>)",
                     columns_of(shown, run.lanes.size()), with_code_tags(shown.text), shown.lost ? " (lost)" : "",
                     button) +
         "\n";
}

std::string rows_html(const timeline& run, bool steps) {
  std::string html = fmt::format(
      R"(<div class="frame" style="--lanes:{}"><div class="run"><div class="heads"><span></span>)", run.lanes.size());
  for (const std::string& lane : run.lanes) {
    html += fmt::format("<b>{}</b>", escaped(lane));
  }
  html += "</div>\n";
  for (std::size_t index = 0; index < run.rows.size(); ++index) {
    html += row_html(run, index, steps);
  }
  return html + "</div></div>\n";
}

std::string key_html(const timeline& run) {
  std::string html = "<p>";
  std::set<std::string_view> drawn;
  for (const timeline::bar& each : run.bars) {
    html += drawn.insert(each.what).second ? fmt::format(R"(<span class="key {0}">{0}</span>)", each.what) : "";
  }
  return html + "</p>\n";
}

std::string state_html(const timeline& run, std::size_t index, const sim::labels& names) {
  std::string html = fmt::format(R"(<aside class="state" id="s{}">)", index);
  const timeline::state& shown = run.states[index];
  if (!shown.of_nodes.empty()) {
    html += fmt::format(R"(<div><b>{}</b></div>)", escaped(fmt::format("{}", fmt::join(shown.of_nodes, "; "))));
  }
  for (std::size_t each = 0; each < shown.stored.size(); ++each) {
    html += fmt::format(R"(<p class="m{}"><b>{}</b>)", number(run.messages[each]),
                        escaped(names.label(run.messages[each])));
    for (const std::string& place : shown.stored[each]) {
      html += fmt::format("<span>{}</span>", with_code_tags(place));
    }
    html += "</p>";
  }
  return html + "</aside>\n";
}

std::string verdicts_html(const timeline& run, const report& summary) {
  std::string html;
  const auto list = [&](std::string_view wording, sim::verdict verdict, bool is_marked) {
    std::vector<std::string_view> claims;
    for (const claim_report& each : summary.claims) {
      const bool has_row = std::ranges::any_of(run.rows, [&each](const timeline::row& one) {
        return one.is == timeline::sort::violation && one.text.starts_with(std::string(each.claim.name) + " ");
      });
      claims.insert(claims.end(), each.verdict == verdict && !each.is_moot() && has_row == is_marked ? 1 : 0,
                    each.claim.name);
    }
    html += claims.empty() ? "" : "<p>" + fmt::format(fmt::runtime(wording), fmt::join(claims, ", ")) + "</p>";
  };
  list("Violated in this run: {}.", sim::verdict::violated, true);
  list("Violated too, but not what this page is about, so no row marks it: {}.", sim::verdict::violated, false);
  list("Inconclusive: {}.", sim::verdict::inconclusive, false);
  list("Not broken by this one run, which says nothing of others: {}.", sim::verdict::holds, false);
  return html;
}

/// The page's summary: the violations and the faults, each linked to its row, and then the verdicts.
std::string summary_html(const timeline& run, const report& summary) {
  constexpr std::size_t most_listed = 8;
  std::string html;
  for (const timeline::sort wanted : {timeline::sort::violation, timeline::sort::fault}) {
    for (std::size_t index = 0, listed = 0; index < run.rows.size(); ++index) {
      if (const timeline::row& each = run.rows[index]; each.is == wanted && listed++ < most_listed) {
        const bool is_fault = wanted == timeline::sort::fault;
        html += fmt::format(R"(<p class="{}"><label class="jump" for="r{}">At {}, {}{}.</label></p>)",
                            is_fault ? "" : "verdict bad", index, sim::rounded_text(each.time),
                            is_fault ? escaped(run.lanes[each.from]) + ": " : "", with_code_tags(each.text));
      }
    }
  }
  for (const std::string& each : run.diagnosis) {
    html += "<p>" + with_code_tags(each) + ".</p>";
  }
  html += verdicts_html(run, summary);
  if (run.messages_left_out > 0) {
    html += fmt::format("<p>The panel shows {}, those of the violations and faults first. It leaves out {} more.</p>",
                        counted(run.messages.size(), "message"), run.messages_left_out);
  }
  if (run.rows_left_out > 0) {
    html += fmt::format("<p>The run is long, so {} far from any fault or violation are left out.</p>",
                        counted(run.rows_left_out, "row"));
  }
  return html + "\n";
}

std::string controls_html(const timeline& run, const sim::labels& names) {
  std::string html =
      R"(<p class="dim">Click a row, then step with the arrow keys. The panel below shows what is stored at that moment.</p>)" +
      key_html(run) + R"(<p class="follow">Follow: <label><input type="radio" name="follow" checked> all</label>)";
  for (const sim::message_id each : run.messages) {
    html += fmt::format(R"( <label><input type="radio" name="follow" id="f{}"> {}</label>)", number(each),
                        escaped(names.label(each)));
  }
  return html + "</p>\n";
}

}  // namespace

std::string diagram_html(const timeline& run) { return key_html(run) + rows_html(run, false); }

std::string page_of(const timeline& run, const std::string& name, const std::string& title, const sim::labels& names,
                    const report& summary) {
  std::string style = fmt::format("{}{}{}", page_files().at("report.css"), page_files().at("replay.css"),
                                  page_files().at("stepping.css"));
  std::string body = summary_html(run, summary) + controls_html(run, names) + rows_html(run, true);
  for (std::size_t index = 0; index < run.states.size(); ++index) {
    body += state_html(run, index, names);
    style += fmt::format("body:has(.s{0}:checked) #s{0} {{ display: block; }}\n", index);
  }
  for (const sim::message_id each : run.messages) {
    style += fmt::format(
        "body:has(#f{0}:checked) :is(:is(.note, .arrow):not(.m{0}, .m0) .say, .state p:not(.m{0})) {{ opacity: .15; "
        "}}\n",
        number(each));
  }
  return html_page(std::filesystem::path(name).filename(), title, style, body);
}

}  // namespace outboxlab::reports
