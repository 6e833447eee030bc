#include "scenarios/analysis/changes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "files/input/spelling.hpp"
#include "model/families/outbox/events.hpp"
#include "model/families/outbox/topology.hpp"
#include "model/sagas/ids.hpp"
#include "scenarios/file/presets.hpp"
#include "scenarios/file/system_writer.hpp"

namespace outboxlab::scenarios {
namespace {

namespace sagas = model::sagas;

/// The names that --keep accepts for a key: its path and each enclosing table, with or without "services.NAME.".
words names_for(std::string_view path) {
  words names;
  const std::size_t local = path.starts_with("services.") ? path.find('.', path.find('.') + 1) + 1 : 0;
  for (const std::size_t from : {std::size_t{0}, local}) {
    for (std::size_t end = from; end != std::string_view::npos;) {
      end = path.find('.', end + 1);
      names.push_back(path.substr(from, end - from));
    }
  }
  return names;
}

/// Whether a remedy may change this setting. Settings that --keep names are never changed. In a multi-service system, a
/// top-level setting is changed only if several services use it.
bool is_worth_changing(const model::setting& declared, const scenario& subject,
                       const std::set<std::string_view>& kept) {
  const auto is_kept = [&kept](const model::setting& one) {
    return std::ranges::any_of(names_for(one.path), [&kept](std::string_view name) { return kept.contains(name); });
  };
  if (is_kept(declared) || !subject.system->has_rules() || declared.path.starts_with("services.")) {
    return !is_kept(declared);
  }
  std::size_t followers = 0;
  for (const auto& [path, top_level] : subject.inherited) {
    if (const model::setting* own =
            top_level == declared.path ? find_setting(subject.family->settings, path) : nullptr) {
      if (is_kept(*own)) {
        return false;
      }
      followers += own->remedies.empty() ? 0U : 1U;
    }
  }
  return followers > 1;
}

change change_by(const model::setting& declared, const model::setting::remedy& remedy, const scenario& subject) {
  change made{declared.path, remedy.to, std::string(remedy.in_practice), {}, &declared};
  made.gives_up.insert(made.gives_up.end(), remedy.gives_up.empty() ? 0 : 1, std::string(remedy.gives_up));
  for (const preset* used : subject.all_presets()) {
    if (std::ranges::count(used->fixed, names_for(declared.path).back()) > 0) {
      made.gives_up.push_back(fmt::format("{}, which cannot do {}: this means another {}", used->name,
                                          made.as_override(), used->selector == "like" ? "library" : "broker"));
    }
  }
  return made;
}

/// Puts all that one service sends to another on one topic, if that is on several.
std::optional<change> shared_topic(const sagas::system& whole, std::size_t sender, const sagas::service& reader) {
  std::set<std::size_t> topics;
  for (const sagas::emission& each : whole.emissions) {
    if (each.sender == sender && std::ranges::count(reader.rules, each.message, &sagas::rule::message) > 0) {
      topics.insert(whole.topic_of(each));
    }
  }
  std::string name = whole.services[sender].name + "-to-" + reader.name;
  std::vector<std::string> members;
  for (const sagas::message_type& each : whole.messages) {
    if (topics.contains(each.topic)) {
      members.push_back(each.name);
      name = whole.topics[each.topic] != each.name ? whole.topics[each.topic] : name;
    }
  }
  if (topics.size() < 2) {
    return std::nullopt;
  }
  return change{"topics." + name, members,
                fmt::format("send {} on one topic, with the request as their key, so that {} gets them in order",
                            fmt::join(members, " and "), reader.name)};
}

/// The rules that could take a message in a state in which it is now ignored. One kind does what the rule for another
/// state does, with or without its side effects. The other kind answers with a message that the service already sends.
std::vector<sagas::rule> rules_for_ignored(const sagas::system& whole, std::size_t service, std::size_t message,
                                           sagas::state_id state) {
  std::vector<sagas::rule> rules;
  for (const sagas::rule& each : whole.services[service].rules) {
    if (each.message == message && !each.on_answer) {
      rules.push_back({.message = message, .when = {state}, .set = each.set});
      rules.emplace_back(each).when = {state};
    }
  }
  for (std::size_t emission = 0; emission < whole.emissions.size(); ++emission) {
    if (whole.emissions[emission].sender == service) {
      rules.push_back({.message = message, .when = {state}, .emits = {emission}});
    }
  }
  return rules;
}

void add_rule_changes(const sagas::system& whole, std::size_t service, const std::vector<sim::history>& broken,
                      std::vector<change>& out) {
  const sagas::service& owner = whole.services[service];
  std::set<std::pair<std::size_t, sagas::state_id>> ignored;
  for (const sim::history& events : broken) {
    for (const sim::event& each : events) {
      if (const auto state = sagas::state_set{each.value}.of(service);
          each.is(model::outbox::events::ignored) && state) {
        ignored.emplace(sagas::emission_for(each.message, whole).message, *state);
      }
    }
  }
  std::set<std::string> listed;
  for (const auto& [message, state] : ignored) {
    for (const sagas::rule& added : rules_for_ignored(whole, service, message, state)) {
      std::vector<sagas::rule> rules = owner.rules;
      rules.push_back(added);
      if (const std::string text = rule_text(added, owner, whole); listed.insert(text).second) {
        out.push_back(
            with_rules(whole, owner, rules,
                       fmt::format("give {} a rule for a message that comes early or late: `{}`", owner.name, text)));
      }
    }
  }
  std::vector<sagas::rule> certain = owner.rules;
  if (std::erase_if(certain, [](const sagas::rule& each) { return each.on_answer == sagas::answer::unknown; }) > 0) {
    out.push_back(with_rules(
        whole, owner, certain,
        fmt::format("delete the rules for an unknown answer in {}, so that it repeats its call until the API answers",
                    owner.name)));
  }
}

std::vector<change> changes_of_system(const sagas::system& whole, const std::vector<sim::history>& broken) {
  std::vector<change> changes;
  for (std::size_t service = 0; service < whole.services.size() && whole.has_rules(); ++service) {
    for (const sagas::service& reader : whole.services) {
      if (std::optional<change> found = shared_topic(whole, service, reader)) {
        changes.push_back(*std::move(found));
      }
    }
    add_rule_changes(whole, service, broken, changes);
  }
  return changes;
}

}  // namespace

std::string change::as_override() const {
  if (setting == nullptr) {
    return path + "=" + (std::holds_alternative<std::string>(to) ? std::get<std::string>(to) : model::text_of(to));
  }
  std::string value = model::text_of(to);
  std::erase(value, '"');
  return path + "=" + value;
}

change with_rules(const sagas::system& whole, const sagas::service& owner, const std::vector<sagas::rule>& rules,
                  std::string in_practice) {
  std::vector<std::string> texts;
  for (const sagas::rule& each : rules) {
    texts.insert(texts.end(), each.is_start() ? 0 : 1, rule_text(each, owner, whole));
  }
  return {model::outbox::settings_prefix(owner) + "on", fmt::format("[{}]", fmt::join(texts, ", ")),
          std::move(in_practice)};
}

std::vector<change> possible_changes(const scenario& subject, const std::vector<std::string>& keep,
                                     const std::vector<sim::history>& broken) {
  std::vector<std::string> rule_lists;
  for (const sagas::service& each : subject.system->services) {
    rule_lists.push_back(model::outbox::settings_prefix(each) + "on");
  }
  words keepable{"topics", "on"};
  keepable.insert(keepable.end(), rule_lists.begin(), rule_lists.end());
  for (const model::setting& each : subject.family->settings) {
    std::ranges::copy(names_for(each.path), std::back_inserter(keepable));
  }
  std::set<std::string_view> kept;
  for (const std::string& each : keep) {
    kept.insert(keepable[require_match("setting", each, keepable, "--keep " + each)]);
  }
  std::vector<change> changes = changes_of_system(*subject.system, broken);
  std::erase_if(changes, [&kept](const change& each) {
    return std::ranges::any_of(names_for(each.path), [&kept](std::string_view name) { return kept.contains(name); });
  });
  for (const model::setting& each : subject.family->settings) {
    for (const model::setting::remedy& remedy : each.remedies) {
      if (remedy.to != subject.values.at(each.path) && is_worth_changing(each, subject, kept)) {
        changes.push_back(change_by(each, remedy, subject));
      }
    }
  }
  return changes;
}

}  // namespace outboxlab::scenarios
