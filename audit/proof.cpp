#include "audit/proof.hpp"

#include <fmt/format.h>

namespace outboxlab::audit {

namespace {

std::string line_text(const logged_history& log, std::size_t index) {
  const sim::event& what = log.events[index];
  const std::uint32_t line = log.lines[index];
  std::string text = fmt::format(
      "  {:<13} {}", log.files.size() > 1 ? log.place_of(line) : fmt::format("line {}", line), what.kind->name);
  text += what.message != sim::message_id::none ? " " + log.names.label(what.message) : "";
  if (what.is(facts::committed) && !log.names.label(what.key).starts_with('\xFF')) {
    text += fmt::format(" (key {}{})", log.names.label(what.key),
                        what.value > 0 ? fmt::format(", sequence {}", what.value - 1) : "");
  } else if (log.names.groups.size() > 1 && (what.is(facts::applied) || what.is(facts::dead_lettered))) {
    text += " in " + log.names.group_label(what.group);
  } else if (what.is(facts::moved) && log.names.name_of_state) {
    text += ": " + log.names.name_of_state(what.value);
  }
  return sim::printable(text);
}

}  // namespace

std::string proof_of(const sim::violation& broken, const logged_history& log) {
  constexpr std::size_t most_lines = 12;
  std::vector<std::size_t> shown;
  for (std::size_t index = 0; index < log.events.size() && index <= broken.culprit.value_or(index); ++index) {
    const sim::event& each = log.events[index];
    const bool concerned = each.message != sim::message_id::none &&
                           (each.message == broken.what.message || each.message == broken.what.other);
    if ((concerned && shown.size() < most_lines) || index == broken.culprit ||
        (!broken.culprit && each.is(sim::events::end))) {
      shown.push_back(index);
    }
  }
  // Also show later commits of the two messages, as the commit order may be known only from those lines.
  for (std::size_t index = broken.culprit.value_or(log.events.size()) + 1; index < log.events.size(); ++index) {
    const sim::event& each = log.events[index];
    if (each.is(facts::committed) && broken.what.other != sim::message_id::none &&
        (each.message == broken.what.message || each.message == broken.what.other)) {
      shown.insert(shown.end() - 1, index);
    }
  }
  std::string text;
  for (const std::size_t index : shown) {
    text += (text.empty() ? "" : "\n") + line_text(log, index);
  }
  const bool lost = broken.what.kind->name == "lost";
  const std::string conclusion =
      lost ? log.names.fill("{message} is lost: the history ends, and it never took effect in {group}", broken.what)
           : log.names.fill(broken.what.kind->wording, broken.what);
  return text + "    <- " + conclusion + "\n";
}

}  // namespace outboxlab::audit
