#include "scenarios/file/system_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/families/outbox/topology.hpp"
#include "scenarios/file/presets.hpp"
#include "scenarios/file/script.hpp"

namespace outboxlab::scenarios {
namespace {

template <class Range, class Name>
std::string one_or_list(const Range& items, Name name) {
  std::vector<std::string> quoted;
  for (const auto& each : items) {
    quoted.push_back(toml_string(name(each)));
  }
  return quoted.size() == 1 ? quoted.front() : fmt::format("[{}]", fmt::join(quoted, ", "));
}

std::string states_text(const std::vector<model::sagas::state_id>& states, const model::sagas::service& owner) {
  return one_or_list(states, [&owner](auto state) { return owner.states[sim::number(state)]; });
}

std::string rules_text(const model::sagas::service& owner, const model::sagas::system& whole) {
  std::vector<std::string> starts;
  std::vector<std::string> others;
  for (const model::sagas::rule& each : owner.rules) {
    (each.is_start() ? starts : others).push_back(rule_text(each, owner, whole));
  }
  const auto listed = [](const std::vector<std::string>& rules) {
    return fmt::format("[\n  {},\n]", fmt::join(rules, ",\n  "));
  };
  return (starts.empty() ? "" : "start = " + (starts.size() == 1 ? starts.front() : listed(starts)) + "\n") +
         (others.empty() ? "" : "on = " + listed(others) + "\n");
}

/// The value that a service gets if the written file omits this setting. That is normally the top-level value. But a
/// disabled top-level table is not written to the file, so its settings fall back to their initial values.
const model::value& default_for(const model::setting& own, const std::string& local, const scenario& subject) {
  const auto top_level = subject.values.find(local);
  const auto enabled = subject.values.find(local.substr(0, local.find('.')) + ".enabled");
  const bool is_off = enabled != subject.values.end() && !std::get<bool>(enabled->second);
  return top_level == subject.values.end() || is_off ? own.initial : top_level->second;
}

std::string own_settings_text(const model::sagas::service& owner, const scenario& subject) {
  const std::string prefix = model::outbox::settings_prefix(owner);
  std::string text;
  for (const preset* each : subject.service_presets.at(owner.name)) {
    text += fmt::format("{} = \"{}\"\n", each->selector, each->name);
  }
  for (const model::setting& each : subject.family->settings) {
    const std::string local = each.path.starts_with(prefix) ? each.path.substr(prefix.size()) : "";
    // Skip external.enabled, as the rules decide it. Skip unused cleanup keys, as they would switch [cleanup] on.
    if (local.empty() || local == "external.enabled" ||
        (local.starts_with("cleanup.") && local != "cleanup.enabled" &&
         !applies(each, subject.family->settings, subject.values))) {
      continue;
    }
    if (subject.values.at(each.path) != default_for(each, local, subject) ||
        subject.explicit_settings.contains(each.path)) {
      text += fmt::format("{} = {}\n", local, model::text_of(subject.values.at(each.path)));
    }
  }
  return text;
}

std::string topics_text(const model::sagas::system& whole) {
  std::string lines;
  for (std::size_t topic = 0; topic < whole.topics.size(); ++topic) {
    std::vector<model::sagas::message_type> members;
    std::ranges::copy_if(whole.messages, std::back_inserter(members),
                         [topic](const auto& each) { return each.topic == topic; });
    if (members.size() > 1 || members.front().name != whole.topics[topic]) {
      lines += fmt::format("{} = {}\n", toml_string(whole.topics[topic]),
                           one_or_list(members, [](const auto& each) { return each.name; }));
    }
  }
  return lines.empty() ? lines : "\n[topics]\n" + lines;
}

}  // namespace

std::string rule_text(const model::sagas::rule& given, const model::sagas::service& owner,
                      const model::sagas::system& whole) {
  std::vector<std::string> keys;
  if (!given.is_start()) {
    keys.push_back(given.message ? "message = " + toml_string(whole.messages[*given.message].name)
                                 : "after = " + model::text_of(given.after));
  }
  if (!given.is_start() && !given.when.empty()) {
    keys.push_back("when = " + states_text(given.when, owner));
  }
  if (given.set) {
    keys.push_back("set = " + states_text({*given.set}, owner));
  }
  if (!given.emits.empty()) {
    keys.push_back("emit = " + one_or_list(given.emits, [&](std::size_t each) {
                     return whole.messages[whole.emissions[each].message].name;
                   }));
  }
  if (given.outside != model::sagas::outside_step::none) {
    keys.push_back("outside = " + toml_string(model::sagas::outside_step_names.at(sim::number(given.outside))));
  }
  if (given.on_answer) {
    keys.push_back("answer = " + toml_string(model::sagas::answer_names.at(sim::number(*given.on_answer))));
  }
  return fmt::format("{{ {} }}", fmt::join(keys, ", "));
}

std::string system_text(const scenario& subject) {
  if (!subject.system->has_rules()) {
    return {};
  }
  const model::sagas::system& whole = *subject.system;
  std::string text;
  for (const model::sagas::service& each : whole.services) {
    text += fmt::format("\n[services.{}]\n{}{}", each.name, own_settings_text(each, subject), rules_text(each, whole));
  }
  text += topics_text(whole);
  for (const model::sagas::outcome& each : whole.outcomes) {
    text += "\n[[outcome]]\n";
    for (std::size_t index = 0; index < whole.services.size(); ++index) {
      const model::sagas::service& owner = whole.services[index];
      text += each.states[index].empty() ? ""
                                         : fmt::format("{} = {}\n", owner.name, states_text(each.states[index], owner));
    }
  }
  return text;
}

}  // namespace outboxlab::scenarios
