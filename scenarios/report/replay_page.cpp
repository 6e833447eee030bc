#include <fmt/format.h>

#include <filesystem>

#include "scenarios/file/embedded.hpp"
#include "scenarios/report/markup.hpp"
#include "scenarios/report/timeline.hpp"

namespace outboxlab::scenarios {
namespace {

/// Column 1 holds the time. Each lane has two more, so that an arrow can start at the line between them.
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

/// The latest state that this row has reached; a task's events all lead to one state.
std::size_t state_at(const timeline& run, const timeline::row& shown) {
  const auto after = std::ranges::upper_bound(run.states, shown.events_so_far, {}, &timeline::state::events_so_far);
  return static_cast<std::size_t>(std::max(after - run.states.begin(), std::ptrdiff_t{1}) - 1);
}

std::string row_html(const timeline& run, std::size_t index, bool chosen) {
  constexpr std::array<std::string_view, 5> sorts{"note", "arrow", "fault", "quiet", "violation"};
  const timeline::row& shown = run.rows[index];
  std::string html =
      fmt::format(R"(<label class="row {}{}{} m{}"><input type="radio" name="step" class="s{}"{}><time>{}</time>)",
                  sorts.at(sim::number(shown.is)), shown.to < shown.from ? " back" : "", shown.lost ? " lost" : "",
                  number(shown.message), state_at(run, shown), chosen ? " checked" : "",
                  shown.is == timeline::sort::quiet ? "" : sim::rounded_text(shown.time));
  for (const timeline::bar& each : run.bars) {
    if (each.first <= index && index <= each.last) {
      html += fmt::format(R"(<i class="bar {0}" title="{0}" style="grid-column:{1}/span 2"></i>)", each.what,
                          middle_of(each.lane) - 1);
    }
  }
  return html +
         fmt::format(R"(<span class="say" style="grid-column:{}">{}</span></label>)",
                     columns_of(shown, run.lanes.size()), escaped(shown.text)) +
         "\n";
}

std::string state_html(const timeline& run, std::size_t index, const sim::labels& names) {
  std::string html = fmt::format(R"(<aside class="state" id="s{}"><table>)", index);
  for (std::size_t each = 0; each < run.messages.size(); ++each) {
    html += fmt::format(R"(<tr class="m{}"><th>{}</th>)", number(run.messages[each]),
                        escaped(names.label(run.messages[each])));
    for (const std::string& place : run.states[index].evidence[each]) {
      html += fmt::format("<td>{}</td>", escaped(place));
    }
    html += "</tr>";
  }
  return html + "</table></aside>\n";
}

std::string controls_html(const timeline& run, const scenario& subject, const report& summary) {
  std::string html = "<p>";
  for (const claim_report& each : summary.claims) {
    const bool alarming = each.verdict != sim::verdict::holds;
    html += fmt::format(R"(<span class="{}">{}: {}</span> &nbsp; )", alarming ? "bad" : "dim", each.claim.name,
                        name_of(each.verdict));
  }
  html +=
      R"(</p><p class="dim">Click a row, then step with the arrow keys. The panel below shows what is stored at that moment.</p><p>)";
  std::set<std::string_view> drawn;
  for (const timeline::bar& each : run.bars) {
    html += drawn.insert(each.what).second ? fmt::format(R"(<span class="key {0}">{0}</span>)", each.what) : "";
  }
  html += R"(</p><p class="follow">Follow: <label><input type="radio" name="follow" checked> all</label>)";
  for (const sim::message_id each : run.messages) {
    html += fmt::format(R"( <label><input type="radio" name="follow" id="f{}"> {}</label>)", number(each),
                        escaped(subject.names.label(each)));
  }
  return html + "</p>\n";
}

}  // namespace

std::string page_of(const timeline& run, const scenario& subject, const report& summary) {
  std::string style = fmt::format("{}{}", page_files().at("report.css"), page_files().at("replay.css"));
  std::string body =
      controls_html(run, subject, summary) +
      fmt::format(R"(<div class="run" style="--lanes:{}"><div class="heads"><span></span>)", run.lanes.size());
  for (const std::string& lane : run.lanes) {
    body += fmt::format("<b>{}</b>", escaped(lane));
  }
  body += "</div>\n";

  const auto violation = std::ranges::find(run.rows, timeline::sort::violation, &timeline::row::is);
  const std::size_t chosen = std::min(static_cast<std::size_t>(violation - run.rows.begin()), run.rows.size() - 1);
  std::set<std::size_t> states_shown;
  for (std::size_t index = 0; index < run.rows.size(); ++index) {
    body += row_html(run, index, index == chosen);
    states_shown.insert(state_at(run, run.rows[index]));
  }
  body += "</div>\n";
  for (const std::size_t index : run.states.empty() ? std::set<std::size_t>() : states_shown) {
    body += state_html(run, index, subject.names);
    style += fmt::format("body:has(.s{0}:checked) #s{0} {{ display: block; }}\n", index);
  }
  for (const sim::message_id each : run.messages) {
    style += fmt::format("body:has(#f{0}:checked) :is(.row:not(.m{0}, .m0) .say, tr:not(.m{0})) {{ opacity: .15; }}\n",
                         number(each));
  }
  return html_page(std::filesystem::path(subject.from.name).filename(), subject.title, style, body);
}

}  // namespace outboxlab::scenarios
