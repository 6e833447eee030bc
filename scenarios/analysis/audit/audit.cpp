#include "scenarios/analysis/audit/audit.hpp"

#include <fmt/format.h>

#include "model/families/outbox/claims/claims.hpp"
#include "model/families/outbox/events.hpp"
#include "scenarios/analysis/check.hpp"

namespace outboxlab::scenarios {
namespace {

/// Adds the scenario's consumer groups that logged nothing, so that they count as having missed every message.
void add_silent_groups(logged_history& log, std::size_t groups) {
  while (log.names.groups.size() < groups) {
    log.events.push_back(
        {.kind = &model::outbox::events::subscribed, .group = static_cast<std::uint16_t>(log.names.groups.size())});
    log.lines.push_back(0);
    log.names.groups.emplace_back("a group that the history never mentions");
  }
}

std::string line_text(const logged_history& log, std::size_t index) {
  const sim::event& what = log.events[index];
  std::string text = fmt::format("  line {:<8} {}", log.lines[index], what.kind->name);
  text += what.message != sim::message_id::none ? " " + log.names.label(what.message) : "";
  if (what.is(model::outbox::events::committed) && !log.names.label(what.key).starts_with('\xFF')) {
    text += fmt::format(" (key {}{})", log.names.label(what.key),
                        what.value > 0 ? fmt::format(", sequence {}", what.value - 1) : "");
  } else if (log.names.groups.size() > 1 &&
             (what.is(model::outbox::events::applied) || what.is(model::outbox::events::dead_lettered))) {
    text += " in " + log.names.group_label(what.group);
  }
  return sim::printable(text);
}

/// The lines about the messages concerned, up to the one that breaks the claim.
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
  // Commit order may be known only from lines further on.
  for (std::size_t index = broken.culprit.value_or(log.events.size()) + 1; index < log.events.size(); ++index) {
    const sim::event& each = log.events[index];
    if (each.is(model::outbox::events::committed) && broken.what.other != sim::message_id::none &&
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

void note_what_is_missing(const logged_history& log, report& found) {
  namespace facts = model::outbox::events;
  const auto lacks = [&log](const sim::event_kind& fact) {
    return std::ranges::none_of(log.events, [&fact](const sim::event& each) { return each.is(fact); });
  };
  if (lacks(sim::events::end)) {
    found.warnings.emplace_back(
        R"(the history has no {"event":"end"}, so a message that is still under way is inconclusive, not lost)");
  }
  if (lacks(facts::published)) {
    found.warnings.emplace_back(R"(the history has no "published" events, so publish-once says nothing)");
  }
  const auto claim = [&found](std::string_view name) -> claim_report& {
    return *std::ranges::find(found.claims, name, [](const auto& each) { return each.claim.name; });
  };
  claim("external-once").applicable = claim("no-orphan-action").applicable =
      !lacks(facts::charged) || !lacks(facts::calls_outside);
  claim("dead-letters-seen").applicable = !lacks(facts::dead_lettered);
  if (lacks(facts::charged) && claim("external-once").expected) {
    found.warnings.emplace_back(R"(the history has no "charged" events, so external-once says nothing)");
  }
  // If global order holds, key order does too, whatever the missing keys were.
  if (log.keyless > 0 && claim("global-order").verdict != sim::verdict::holds) {
    for (const std::string_view name : {"key-order", "latest-wins"}) {
      claim(name).verdict = std::max(claim(name).verdict, sim::verdict::inconclusive);
    }
    found.warnings.push_back(
        fmt::format(R"({} "committed" events have no "key", so key-order cannot judge them)", log.keyless));
  }
  if (log.cut_short) {
    found.cast_doubt("the last line stops in the middle: the history is cut short");
  }
}

}  // namespace

report audit(const scenario& subject, logged_history& log) {
  report found = blank_report(subject);
  found.runs = 1;
  found.events = log.events.size();
  found.coverage.push_back(fmt::format(
      "Judged {} about {}, in the order of {}, and passed over {}. This is one history, and says nothing of others.",
      counted(found.events, "event"), counted(log.names.messages.size(), "message"),
      log.timed ? R"(their "time")" : "their lines", counted(log.passed_over, "other line")));
  found.warnings.insert(found.warnings.end(), log.warnings.begin(), log.warnings.end());
  add_silent_groups(log, static_cast<std::size_t>(std::get<std::int64_t>(subject.values.at("consumer.groups"))));

  const std::vector<sim::judgement> verdicts = model::outbox::judge(log.events);
  for (std::size_t index = 0; index < verdicts.size(); ++index) {
    found.claims[index].verdict = verdicts[index].outcome;
    if (verdicts[index].outcome == sim::verdict::violated) {
      found.claims[index].proof = proof_of(verdicts[index].proof, log);
    }
  }
  note_what_is_missing(log, found);
  return found;
}

}  // namespace outboxlab::scenarios
