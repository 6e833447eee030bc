#include "audit/audit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "audit/logged_states.hpp"
#include "audit/proof.hpp"
#include "audit/subscriptions.hpp"
#include "files/output/counts.hpp"
#include "model/families/outbox/claims/claims.hpp"

namespace outboxlab::audit {

namespace {

class auditor {
 public:
  auditor(const scenario& subject, logged_history& log)
      : log_(log), found_(blank_report(subject)), system_(subject.system) {
    if (system_->has_rules()) {
      resolve_states(log, system_);
    }
    found_.runs = 1;
    found_.events = log.events.size();
    add_silent_groups(static_cast<std::size_t>(std::get<std::int64_t>(subject.values.at("consumer.groups"))));
  }

  report judge() && {
    model::outbox::ledger books(log_.events, *system_);
    assign_readers(log_, books);
    found_.warnings.insert(found_.warnings.end(), log_.warnings.begin(), log_.warnings.end());
    for (std::size_t index = 0; index < found_.claims.size(); ++index) {
      model::outbox::breaches broken = all_breaches(books, index);
      claim_report& each = found_.claims[index];
      each.verdict = broken.first.outcome;
      if (each.verdict == sim::verdict::violated && !each.is_ignored()) {
        each.proof = proof_of(broken.first.proof, log_);
        each.messages = std::move(*broken.messages);
      }
      if (each.claim.name.ends_with("-order") || each.claim.name == "latest-wins") {
        weigh_order(each, broken.first.proof, books);
      }
    }
    say_what_was_understood(books);
    note_what_is_missing();
    std::ranges::for_each(log_.inconclusive_reasons,
                          [this](const std::string& each) { found_.mark_inconclusive(each); });
    return std::move(found_);
  }

 private:
  /// Adds the scenario's consumer groups that logged nothing. They count as having missed every message.
  void add_silent_groups(std::size_t groups) {
    while (log_.names.groups.size() < groups) {
      log_.events.push_back(
          {.kind = &facts::subscribed, .group = static_cast<std::uint16_t>(log_.names.groups.size())});
      log_.lines.push_back(0);
      log_.names.groups.push_back(silent_group);
    }
  }

  [[nodiscard]] std::size_t count_of(const sim::event_kind& fact) const { return occurrences(log_, fact); }

  claim_report& claim(std::string_view name) {
    return *std::ranges::find(found_.claims, name, [](const auto& each) { return each.claim.name; });
  }

  void warn_once(const std::string& text) {
    if (std::ranges::count(found_.warnings, text) == 0) {
      found_.warnings.push_back(text);
    }
  }

  /// Whether two commits, or two effects of one group, have the same time but are in different files. Two events are
  /// compared only if their messages must stay in order. `queue_of` returns the same number for such messages.
  template <class Queue>
  [[nodiscard]] bool has_tie_across_files(bool by_sequence, Queue queue_of) const {
    boost::unordered_flat_map<std::pair<int, std::size_t>, std::size_t> last;
    for (std::size_t index = 0; index < log_.events.size() && log_.files.size() > 1; ++index) {
      const sim::event& each = log_.events[index];
      const bool is_effect = each.is(facts::applied);
      const std::optional<std::size_t> queue =
          is_effect || (each.is(facts::committed) && !by_sequence) ? queue_of(each.message) : std::nullopt;
      if (!queue) {
        continue;
      }
      const std::size_t before =
          std::exchange(last.try_emplace({is_effect ? each.group : -1, *queue}, index).first->second, index);
      const bool is_tie = log_.events[before].time == each.time || log_.events[before].time == sim::instant{};
      if (is_tie && &log_.file_of(log_.lines[before]) != &log_.file_of(log_.lines[index])) {
        return true;
      }
    }
    return false;
  }

  /// Makes an order claim inconclusive if it depends on events in different files whose times do not show their order.
  /// A violation depends on the order of only two messages. A pass depends on the order of all messages.
  void weigh_order(claim_report& about, const sim::violation& broken, const model::outbox::ledger& books) {
    const bool is_global = about.claim.name == "global-order";
    const bool is_violated = about.verdict == sim::verdict::violated;
    std::vector<std::size_t> key_of(log_.names.messages.size() + 1);
    for (const model::outbox::ledger::account& each : books.accounts) {
      key_of[number(each.id)] = each.committed && !is_global ? 1 + number(each.key) : 0;
    }
    const auto queue_of = [&](sim::message_id message) -> std::optional<std::size_t> {
      if (is_violated) {
        return message == broken.what.message || message == broken.what.other ? std::optional(0) : std::nullopt;
      }
      return key_of[number(message)];
    };
    if (has_tie_across_files(log_.sequenced && !is_global, queue_of)) {
      about.verdict = sim::verdict::inconclusive;
      about.proof.clear();
      about.messages.clear();
      if (about.matters()) {
        warn_once(
            "events in different files have no time, or the same one, so their order is unknown; name a finer one with "
            "--field time=NAME");
      }
    } else if (is_violated && about.claim.name == "key-order" &&
               log_.topic_of[number(broken.what.message)] != log_.topic_of[number(broken.what.other)]) {
      warn_once("key-order is broken between two topics; to judge each topic alone, add --field key=topic+key");
    }
  }

  void say_what_was_understood(const model::outbox::ledger& books) {
    std::vector<std::string> fields;
    for (std::size_t index = 0; index < field_names.size(); ++index) {
      for (const std::string& path : log_.fields_used.at(index)) {
        fields.push_back(path == field_names[index] ? path : fmt::format("{}={}", field_names[index], path));
      }
    }
    found_.coverage.push_back(
        fmt::format("Judged {} about {}, among them {} and {} in {}, in the order of {}. Read the fields {}.",
                    counted(found_.events, "event"), counted(log_.names.messages.size(), "message"),
                    counted(count_of(facts::committed), "commit"), counted(count_of(facts::applied), "effect"),
                    counted(static_cast<std::uint64_t>(std::popcount(books.groups)), "group"),
                    log_.timed ? "their times" : "their lines", fmt::join(fields, ", ")));
    found_.coverage.push_back(fmt::format(
        "Passed over {}{}{}. This is one history, and says nothing of others.", counted(log_.passed_over, "other line"),
        log_.not_json > 0 ? fmt::format(", {} of them not JSON objects", with_commas(log_.not_json)) : "",
        log_.other_events.empty() ? "" : ", with the events " + commonest_other_events(log_)));
  }

  void note_missing_states() {
    claim_report& consistent = claim("consistent");
    if (!system_->outcomes.empty() && log_.states.empty() && count_of(facts::committed) > 0) {
      consistent.verdict = sim::verdict::inconclusive;
      warn_once(R"(the history has no "saga-state" events, so consistent cannot be judged)");
    } else if (!system_->has_rules() && !log_.states.empty()) {
      warn_once("the history has states; to judge them against a system's outcomes, add --scenario FILE");
    }
  }

  void note_what_is_missing() {
    const auto lacks = [this](const sim::event_kind& fact) { return count_of(fact) == 0; };
    if (lacks(sim::events::end)) {
      warn_once(
          R"(the history has no {"event":"end"}, so a message that is still under way is inconclusive, not lost)");
    }
    if (!log_.has_bare_end && claim("at-least-once").verdict == sim::verdict::violated) {
      warn_once(
          R"(the "end" has other fields; if it is the application's own, and the system had not drained, add --event end=NAME)");
    }
    claim("publish-once").applicable = !lacks(facts::published);
    claim("external-once").applicable = claim("no-orphan-action").applicable =
        !lacks(facts::charged) || !lacks(facts::calls_outside);
    claim("dead-letters-seen").applicable = !lacks(facts::dead_lettered);
    note_missing_states();
    for (const auto& [name, fact] :
         {std::pair{"publish-once", &facts::published}, {"external-once", &facts::charged}}) {
      if (lacks(*fact) && claim(name).expected) {
        warn_once(fmt::format(R"(the history has no "{}" events, so {} says nothing)", fact->name, name));
      }
    }
    for (const sim::event_kind* fact : {&facts::committed, &facts::applied}) {
      if (lacks(*fact)) {
        warn_once(fmt::format(R"(the history has no "{0}" events; if they go by another name, add --event {0}=NAME)",
                              fact->name));
      }
    }
    if (lacks(facts::committed) && lacks(facts::applied)) {
      log_.inconclusive_reasons.emplace_back("with no commits and no effects, there is nothing to judge");
    }
    // If global order holds, key order does too, whatever the missing keys were.
    if (log_.keyless > 0 && claim("global-order").verdict != sim::verdict::holds) {
      for (const std::string_view name : {"key-order", "latest-wins"}) {
        claim(name).verdict = std::max(claim(name).verdict, sim::verdict::inconclusive);
      }
      warn_once(fmt::format(
          R"({} "committed" events have no "key", so key-order cannot judge them; name it with --field key=NAME)",
          log_.keyless));
    }
  }

  logged_history& log_;
  report found_;
  std::shared_ptr<const model::sagas::system> system_;
};

}  // namespace

std::size_t occurrences(const logged_history& log, const sim::event_kind& fact) {
  return static_cast<std::size_t>(std::ranges::count(log.events, &fact, &sim::event::kind));
}

report audit(const scenario& subject, logged_history& log) { return auditor(subject, log).judge(); }

}  // namespace outboxlab::audit
