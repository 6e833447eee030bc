#include "sim/core/story.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

namespace outboxlab::sim {
namespace {

using namespace std::chrono_literals;

std::string describe_fault(const fault& what, message_id about, const labels& names) {
  const event facts{.message = about, .value = what.length.count()};
  std::string action = names.fill(what.kind->wording, facts);
  if (what.at == nullptr || !what.kind->fixed_victim.empty() || what.kind->only_at != nullptr) {
    return action;
  }
  const std::string place = names.fill(what.at->wording, facts);
  const bool request = what.at->where == point::place::request;
  if (what.kind->acts_on == fault_kind::victim::traffic) {
    return fmt::format("{}its {} {}", request ? "" : "the answer to ", place, action);
  }
  if (what.at->where == point::place::step) {
    return fmt::format("{}, {}", action, place);
  }
  return fmt::format("{}, {} the {}", action, request ? "just ahead of" : "during", place);
}

struct line {
  instant time;
  node_id node;
  std::string text;
  bool open;
};

/// Turns events into lines. Events of one node that come in quick succession share a line.
std::vector<line> lines_of(std::span<const event* const> shown, const plan& planned, const labels& names) {
  constexpr std::size_t widest = 84;
  std::vector<line> lines;
  for (const event* each : shown) {
    std::string text = describe(*each, planned, names);
    const bool stands_alone = each->is(events::fault);
    if (!lines.empty() && lines.back().open && !stands_alone && lines.back().node == each->node &&
        each->time - lines.back().time < 5ms && lines.back().text.size() + text.size() < widest) {
      lines.back().text += "; " + text;
    } else {
      lines.push_back({each->time, each->node, std::move(text), !stands_alone});
    }
  }
  return lines;
}

std::string laid_out(const std::vector<line>& lines, const labels& names) {
  // Print only the first and last lines, because a system that retries for ever would fill pages.
  constexpr std::size_t kept_at_each_end = 60;
  std::size_t time_width = 8;
  std::size_t node_width = 0;
  for (const line& each : lines) {
    time_width = std::max(time_width, rounded_text(each.time).size());
    node_width = std::max(node_width, names.label(each.node).size());
  }
  std::string text;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const line& each = lines[index];
    if (index < kept_at_each_end || index + kept_at_each_end >= lines.size()) {
      text += fmt::format("  {:>{}}  {:<{}}  {}\n", rounded_text(each.time), time_width, names.label(each.node),
                          node_width, each.text);
    } else if (index == kept_at_each_end) {
      text += fmt::format("  {:>{}}  {} lines left out\n", "...", time_width, lines.size() - 2 * kept_at_each_end);
    }
  }
  return text;
}

/// Removes the repeats of an event. It keeps the first. It keeps the second if that shows a duplicate message or
/// effect, and not just a retry. It keeps the last unless the event is routine.
void drop_repetition(std::vector<const event*>& shown) {
  std::map<std::tuple<name_id, node_id, message_id>, std::vector<const event*>> times;
  for (const event* each : shown) {
    times[{each->kind->id, each->node, each->message}].push_back(each);
  }
  std::erase_if(shown, [&times](const event* each) {
    const std::vector<const event*>& same = times[{each->kind->id, each->node, each->message}];
    const bool is_notable = each->kind->matters == weight::notable;
    const bool is_kept = each->is(events::fault) || each == same.front() ||
                         (is_notable && (each == same.back() || (each->kind->fact().progress && each == same[1])));
    return !is_kept;
  });
}

/// Drops cleanup events that led to nothing, and final events that are about no message, such as restarts.
void drop_loose_ends(std::vector<const event*>& shown) {
  std::map<message_id, const event*> last_about;
  for (const event* each : shown) {
    last_about[each->kind->is_housekeeping ? message_id::none : each->message] = each;
  }
  std::erase_if(shown, [&last_about](const event* each) {
    const auto last = last_about.find(each->message);
    return each->kind->is_housekeeping &&
           (each->kind->matters != weight::notable || last == last_about.end() || last->second < each);
  });
  while (!shown.empty() && shown.back()->message == message_id::none && !shown.back()->is(events::fault)) {
    shown.pop_back();
  }
}

}  // namespace

std::string describe(const event& what, const plan& planned, const labels& names) {
  if (what.is(events::fault)) {
    return describe_fault(planned.faults.at(static_cast<std::size_t>(what.value)), what.message, names);
  }
  return names.fill(what.kind->wording, what);
}

std::string story_of(const violation& broken, const history& events, const plan& planned, const labels& names) {
  // If the violation is that something never happened to a message, also show that message's routine events.
  const auto plays_part = [&broken](const event& each) {
    return each.kind->matters == weight::notable ||
           (each.kind->matters == weight::routine && !broken.culprit && each.message == broken.what.message);
  };
  std::vector<const event*> shown;
  for (const event& each : std::span(events).first(broken.culprit.value_or(events.size()))) {
    if (plays_part(each)) {
      shown.push_back(&each);
    }
  }
  if (broken.culprit) {
    shown.push_back(&events[*broken.culprit]);
  }
  drop_repetition(shown);
  drop_loose_ends(shown);
  std::vector<line> lines = lines_of(shown, planned, names);
  const std::string conclusion = names.fill(broken.what.kind->wording, broken.what);
  if (broken.culprit && !lines.empty()) {
    lines.back().text += "    <- " + conclusion;
    return laid_out(lines, names);
  }
  return fmt::format("{}  {:>8}  {}\n", laid_out(lines, names), "<-", conclusion);
}

std::string story_of(const history& events, const plan& planned, const labels& names) {
  std::vector<const event*> shown;
  for (const event& each : events) {
    if (each.kind->matters != weight::silent) {
      shown.push_back(&each);
    }
  }
  return laid_out(lines_of(shown, planned, names), names);
}

std::string sentence_of(const violation& broken, const history& events, const plan& planned, const labels& names) {
  std::string conclusion = names.fill(broken.what.kind->wording, broken.what);
  if (!broken.culprit) {
    return conclusion;
  }
  const event& culprit = events[*broken.culprit];
  return fmt::format("{} {} {}", names.label(culprit.node), describe(culprit, planned, names), conclusion);
}

}  // namespace outboxlab::sim
