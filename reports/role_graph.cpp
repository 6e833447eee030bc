#include "reports/role_graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "reports/markup.hpp"

namespace outboxlab::reports {

std::string role_graph::role::label() const { return nodes > 1 ? fmt::format("{} ({})", name, nodes) : name; }

role_graph roles_in(const std::vector<sim::site>& sites, const sim::labels& names) {
  role_graph graph;
  const auto position_of = [&](sim::node_id node, bool is_server) {
    const std::string name(sim::role_of(names.nodes[number(node)]));
    const auto known =
        static_cast<std::size_t>(std::ranges::find(graph.roles, name, &role_graph::role::name) - graph.roles.begin());
    if (known == graph.roles.size()) {
      graph.roles.push_back(
          {name, static_cast<std::size_t>(std::ranges::count(names.nodes, name, sim::role_of)), is_server});
    }
    return known;
  };
  for (const sim::site& each : sites) {
    if (each.passer != each.server) {
      const std::pair call{position_of(each.passer, false), position_of(each.server, true)};
      graph.calls.insert(graph.calls.end(),
                         call.first != call.second && std::ranges::count(graph.calls, call) == 0 ? 1 : 0, call);
    }
  }
  return graph;
}

std::string svg_of(const role_graph& graph) {
  constexpr int pitch = 48;
  constexpr int gap = 130;
  std::array<int, 2> widths{};
  std::array<int, 2> heights{};
  std::vector<int> middles;
  for (const role_graph::role& each : graph.roles) {
    int& width = widths.at(each.is_server ? 1 : 0);
    width = std::max(width, 24 + 8 * static_cast<int>(each.label().size()));
    middles.push_back((heights.at(each.is_server ? 1 : 0) += pitch) - pitch / 2);
  }
  const auto inner_edge = [&](std::size_t role) { return widths[0] + 1 + (graph.roles[role].is_server ? gap : 0); };
  std::string svg = fmt::format(
      R"(<div class="scroll"><svg class="roles" width="{}" height="{}" role="img">)"
      R"(<marker id="head" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>)",
      widths[0] + gap + widths[1] + 2, std::max(heights[0], heights[1]));
  for (const auto& [from, to] : graph.calls) {
    const int between = widths[0] + gap / 2;
    svg += fmt::format(R"svg(<path d="M{0} {1}C{2} {1} {2} {4} {3} {4}" marker-end="url(#head)"/>)svg",
                       inner_edge(from), middles[from], between, inner_edge(to), middles[to]);
  }
  for (std::size_t index = 0; index < graph.roles.size(); ++index) {
    const role_graph::role& each = graph.roles[index];
    const int width = widths.at(each.is_server ? 1 : 0);
    const int left = each.is_server ? inner_edge(index) : 1;
    svg += fmt::format(
        R"(<rect x="{}" y="{}" width="{}" height="32" rx="{}"/><text x="{}" y="{}" text-anchor="middle">{}</text>)",
        left, middles[index] - 16, width, each.is_server ? 14 : 3, left + width / 2, middles[index] + 5,
        escaped(each.label()));
  }
  return svg + "</svg></div>\n";
}

}  // namespace outboxlab::reports
