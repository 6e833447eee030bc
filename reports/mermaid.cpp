#include <fmt/format.h>

#include "reports/markup.hpp"
#include "reports/timeline.hpp"

namespace outboxlab::reports {

std::string mermaid_of(const timeline& run) {
  std::string text = "sequenceDiagram\n";
  for (std::size_t lane = 0; lane < run.lanes.size(); ++lane) {
    text += fmt::format("  participant n{} as {}\n", lane, mermaid_text(run.lanes[lane]));
  }
  for (const timeline::row& each : run.rows) {
    const bool across = each.is == timeline::sort::quiet || each.is == timeline::sort::violation;
    const std::string lanes =
        across && run.lanes.size() > 1 ? fmt::format("n0,n{}", run.lanes.size() - 1) : fmt::format("n{}", each.from);
    const std::string note = fmt::format("Note over {}: {}\n", lanes, mermaid_text(each.text));
    if (each.is == timeline::sort::arrow) {
      text += fmt::format("  n{}{}n{}: {}\n", each.from, each.lost ? "-x" : "->>", each.to, mermaid_text(each.text));
    } else if (each.is == timeline::sort::fault || each.is == timeline::sort::violation) {
      text += fmt::format("  rect rgba(220, {}, 40, 0.3)\n    {}  end\n", each.is == timeline::sort::fault ? 150 : 40,
                          note);
    } else {
      text += "  " + note;
    }
  }
  return text;
}

}  // namespace outboxlab::reports
