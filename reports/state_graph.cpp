#include "reports/state_graph.hpp"

#include <fmt/format.h>

#include "reports/markup.hpp"

namespace outboxlab::reports {

namespace sagas = model::sagas;

std::string trigger_of(const sagas::rule& given, const sagas::system& whole) {
  std::string text = given.message ? whole.messages[*given.message].name : "after " + sim::exact_text(given.after);
  text = given.is_start() ? "a request" : text;
  return given.on_answer ? fmt::format("{}, if {}", text, sagas::answer_names.at(sim::number(*given.on_answer))) : text;
}

state_graph graph_of(const sagas::service& owner, const sagas::system& whole) {
  state_graph graph{owner.states, {}};
  for (std::size_t index = 0; index < owner.rules.size(); ++index) {
    const sagas::rule& each = owner.rules[index];
    for (std::size_t from = 0; each.set && from < owner.states.size(); ++from) {
      if (each.fires_in(sim::to_id<sagas::state_id>(from)) && from != sim::number(*each.set)) {
        graph.moves.push_back({from, sim::number(*each.set), index + 1, trigger_of(each, whole)});
      }
    }
  }
  return graph;
}

std::string svg_of(const state_graph& graph) {
  // Each end of a move has a line of its own in its state's box, so that no two arrows share a stretch.
  constexpr std::size_t line = 12;
  constexpr std::size_t reach = 26;
  std::vector<std::size_t> ends(graph.states.size());
  for (const state_graph::move& each : graph.moves) {
    ++ends[each.from];
    ++ends[each.to];
  }
  const std::size_t width = 24 + 8 * std::ranges::max(graph.states, {}, &std::string::size).size();
  std::string shapes;
  std::vector<std::size_t> next_end;
  std::size_t top = 1;
  for (std::size_t index = 0; index < graph.states.size(); ++index) {
    const std::size_t height = line * std::max<std::size_t>(ends[index] + 1, 3);
    shapes += fmt::format(
        R"(<rect x="1" y="{}" width="{}" height="{}" rx="10"/><text x="{}" y="{}" text-anchor="middle">{}</text>)", top,
        width, height, width / 2, top + height / 2 + 5, escaped(graph.states[index]));
    next_end.push_back(top);
    top += height + line;
  }
  std::size_t right = width;
  for (const state_graph::move& each : graph.moves) {
    const std::size_t from = next_end[each.from] += line;
    const std::size_t to = next_end[each.to] += line;
    right += reach;
    shapes +=
        fmt::format(R"svg(<path d="M{0} {1}H{2}V{3}H{0}" marker-end="url(#head)"/><text x="{4}" y="{5}">{6}</text>)svg",
                    width + 1, from, right, to, right + 3, (from + to) / 2 + 4, each.rule);
  }
  return fmt::format(R"(<div class="scroll"><svg class="roles" width="{}" height="{}" role="img">{}</svg></div>)"
                     "\n",
                     right + reach, top, shapes);
}

std::string mermaid_of(const state_graph& graph) {
  std::string text = "stateDiagram-v2\n";
  for (std::size_t index = 0; index < graph.states.size(); ++index) {
    text += fmt::format("  state \"{}\" as s{}\n", mermaid_text(graph.states[index]), index);
  }
  for (const state_graph::move& each : graph.moves) {
    text += fmt::format("  s{} --> s{}: {}. {}\n", each.from, each.to, each.rule, mermaid_text(each.trigger));
  }
  return text;
}

}  // namespace outboxlab::reports
