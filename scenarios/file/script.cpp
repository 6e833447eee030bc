#include "scenarios/file/script.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "files/input/keyed_table.hpp"
#include "model/sagas/ids.hpp"

namespace outboxlab::scenarios {
namespace {

using namespace std::chrono_literals;
using sim::to_id;

constexpr std::size_t most_requests = 5000;
constexpr std::size_t most_injections = 100;
constexpr sim::duration latest = 3650 * 24h;

sim::node_id node_in(const entry& given, const scenario& subject) {
  words names(subject.names.nodes.begin(), subject.names.nodes.end());
  // Accept a node that starts only during a deploy, but do not list such nodes in the error for an unknown name.
  names.resize(match(given.node->value_or(""), names) ? names.size() : subject.model->working_nodes());
  return to_id<sim::node_id>(given.one_of("node", names));
}

sim::message_id message_in(const entry& given, const scenario& subject) {
  if (!subject.system->has_rules() || !given.node->is_string()) {
    return files::message_in(given);
  }
  const auto named = model::sagas::message_named(given.text(), *subject.system);
  if (!named) {
    throw given.error(fmt::format(R"(is {:?}; write it as stories do, such as "request 1" or "{}#1")",
                                  given.text().substr(0, 80),
                                  name_of(subject.system->emissions.front(), *subject.system)));
  }
  return *named;
}

/// Sets and checks the target node of a fault that is specific to a family. The target is the usual node for that kind
/// of fault, unless the design has several possible targets.
void choose_victim(const keyed_table& given, const scenario& subject, sim::fault& fault) {
  const std::optional<sim::node_id> usual = subject.model->node_named(fault.kind->fixed_victim);
  const auto possible = subject.model->possible_victims.find(fault.kind);
  if (possible == subject.model->possible_victims.end()) {
    fault.target = usual ? usual : fault.target;
    return;
  }
  const auto is_possible = [&](std::optional<sim::node_id> node) {
    return std::ranges::count(possible->second, node) > 0;
  };
  const bool needs_target = !fault.kind->fixed_victim.empty();
  if (!fault.target && needs_target) {
    fault.target = is_possible(fault.node) && (fault.at == nullptr || !usual) ? fault.node : usual;
  }
  const std::optional<sim::node_id> victim = fault.target || needs_target ? fault.target : fault.node;
  if ((victim || needs_target) && !is_possible(victim)) {
    const words names =
        names_of(possible->second, [&](sim::node_id id) { return std::string_view(subject.names.nodes[number(id)]); });
    throw given.error(fmt::format("a {} needs `{}` to be one of: {}", fault.kind->name,
                                  fault.at != nullptr ? "target" : "node", fmt::join(names, ", ")));
  }
}

void read_course(const keyed_table& given, const scenario& subject, sim::request& into) {
  for (const std::string_view key : subject.system->has_rules() ? words{"messages"} : words{"choices", "affects"}) {
    if (given[key] != nullptr) {
      throw given[key]->error(subject.system->has_rules()
                                  ? "is for a single hop; in a system, the rules say what is sent"
                                  : "is for a system");
    }
  }
  if (const entry* choices = given["choices"]) {
    std::vector<std::size_t> ways;
    for (const entry& each : choices->items()) {
      ways.push_back(static_cast<std::size_t>(each.count(1, sim::choice_list::most_ways)));
    }
    if (ways.size() > sim::choice_list::longest) {
      throw choices->error(fmt::format("can have at most {} numbers", sim::choice_list::longest));
    }
    into.choices = sim::choice_list(ways);
  }
  if (const entry* affects = given["affects"]) {
    std::vector<std::string> names;
    for (const model::sagas::emission& each : subject.system->emissions) {
      names.push_back(name_of(each, *subject.system));
    }
    into.affects = static_cast<std::uint8_t>(affects->one_of("message", {names.begin(), names.end()}));
  }
}

/// Gives each key name a number. The names "a" to "z", and "k27" onward, have fixed numbers. Any other name gets the
/// lowest free number.
void number_keys(const std::vector<std::string>& typed, scenario& into) {
  const auto fixed_number = [](const std::string& name) -> std::optional<std::size_t> {
    const std::size_t guess = name.size() == 1 ? static_cast<std::size_t>(name[0] - 'a')
                                               : std::strtoul(name.c_str() + (name.empty() ? 0 : 1), nullptr, 10) - 1;
    const bool plain = guess < highest_id && sim::labels{}.label(to_id<sim::key_id>(guess)) == name;
    return plain ? std::optional(guess) : std::nullopt;
  };
  std::map<std::string, std::size_t> numbers;
  std::set<std::size_t> taken;
  for (const std::string& name : typed) {
    if (const auto fixed = fixed_number(name)) {
      numbers[name] = *taken.insert(*fixed).first;
    }
  }
  std::vector<std::string>& names = into.names.keys;
  for (std::size_t index = 0; index < typed.size(); ++index) {
    if (!numbers.contains(typed[index])) {
      while (taken.contains(names.size())) {
        names.push_back(into.names.label(to_id<sim::key_id>(names.size())));
      }
      numbers[typed[index]] = names.size();
      names.push_back(typed[index]);
    }
    into.experiment.script.requests[index].key = to_id<sim::key_id>(numbers[typed[index]]);
  }
}

void read_address(const keyed_table& given, const scenario& subject, sim::fault& fault) {
  if ((given["at"] == nullptr) == (given["time"] == nullptr)) {
    throw given.error("an [[inject]] needs either `at`, a point (see `outboxlab list points`), or `time`");
  }
  if (const entry* node = given["node"]) {
    fault.node = node_in(*node, subject);
  }
  if (const entry* target = given["target"]) {
    fault.target = node_in(*target, subject);
  }
  if (const entry* message = given["message"]) {
    fault.message = message_in(*message, subject);
  }
  if (const entry* at = given["at"]) {
    if (at->text().find_first_of("0123456789") == 0) {
      throw at->error("names a point; for a moment, write `time`");
    }
    const std::vector<const sim::point*> points = sim::points_of(subject.family->name);
    fault.at = points[at->one_of("point", names_of(points, &sim::point::name))];
    return;
  }
  fault.time = given["time"]->length(0s, latest);
  if (given["message"] != nullptr || given["nth"] != nullptr) {
    throw given.error("`message` and `nth` go with `at`, not with `time`");
  }
}

sim::fault fault_in(const keyed_table& given, const scenario& subject) {
  fault_limits limits{subject.family->faults, 1s, 1ns, latest / 20, highest_id};
  limits.kinds.insert(limits.kinds.end(), {&sim::faults::race, &sim::faults::stall});
  sim::fault fault = unaddressed_fault_in(given, limits);
  fault.scripted = true;
  read_address(given, subject, fault);
  choose_victim(given, subject, fault);
  if (!fits(*fault.kind, fault.at)) {
    const bool duplicates = fault.kind == &sim::faults::duplicate;
    const bool holds_up = fault.kind->acts_on == sim::fault_kind::victim::task;
    const std::string place = fault.kind->only_at != nullptr ? fault.kind->only_at->name
                              : holds_up                     ? "a step: a point that does not end in .request or .reply"
                              : duplicates ? "a point that ends in .request and is no database statement"
                                           : "a point that ends in .request or .reply";
    throw given["do"]->error(fmt::format("is \"{}\", which needs `at` to be {}", fault.kind->name, place));
  }
  if (fault.at == nullptr && !fault.node && !fault.target) {
    throw given.error("an [[inject]] with `time` needs `node`");
  }
  return fault;
}

}  // namespace

sim::fault unaddressed_fault_in(const keyed_table& given, const fault_limits& limits) {
  if (given["do"] == nullptr) {
    throw given.error("an [[inject]] needs `do`, such as do = \"crash\"");
  }
  sim::fault fault{.kind = limits.kinds[given["do"]->one_of("fault", names_of(limits.kinds, &sim::fault_kind::name))]};
  if (const entry* nth = given["nth"]) {
    fault.nth = static_cast<std::uint32_t>(nth->count(1, limits.highest_nth));
  }
  const entry* length = given["for"];
  if (length != nullptr && !fault.kind->has_length) {
    throw length->error(fmt::format("means nothing: a \"{}\" has no length", fault.kind->name));
  }
  if (fault.kind->has_length) {
    fault.length = length != nullptr ? length->length(limits.shortest, limits.longest) : limits.usual_length;
  }
  return fault;
}

void read_requests(const entry& list, scenario& into) {
  const std::vector<sim::node_id> entry_nodes = into.model->traffic->entry_nodes;
  const words entry_names =
      names_of(entry_nodes, [&](sim::node_id id) { return std::string_view(into.names.nodes[number(id)]); });
  const std::uint32_t usual_messages = into.model->traffic->plain().front().messages;
  std::vector<sim::request>& requests = into.experiment.script.requests;
  std::vector<std::string> keys;
  std::set<std::size_t> ids;
  read_tables(list, "request", {"id", "at", "node", "key", "kind", "messages", "choices", "affects"}, most_requests,
              [&](const keyed_table& given) {
                sim::request next{.id = to_id<sim::message_id>(ids.empty() ? 1 : *ids.rbegin() + 1),
                                  .at = requests.empty() ? 0s : requests.back().at,
                                  .node = entry_nodes.front(),
                                  .messages = usual_messages};
                next.id = given["id"] != nullptr ? files::message_in(*given["id"]) : next.id;
                next.at = given["at"] != nullptr ? given["at"]->length(0s, latest) : next.at;
                next.node = given["node"] != nullptr
                                ? entry_nodes[given["node"]->one_of("node for a request:", entry_names)]
                                : next.node;
                if (const entry* kind = given["kind"]) {
                  next.kind = static_cast<std::uint8_t>(kind->one_of("kind of request", into.family->request_kinds));
                }
                read_course(given, into, next);
                if (const entry* messages = given["messages"]) {
                  next.messages = static_cast<std::uint32_t>(messages->count(1, 100));
                }
                for (std::size_t id = number(next.id); id < number(next.id) + next.messages; ++id) {
                  if (!ids.insert(id).second) {
                    throw given.error(fmt::format("message id {} belongs to an earlier request", id));
                  }
                }
                const entry* key = given["key"];
                keys.push_back(key == nullptr            ? "a"
                               : key->node->is_integer() ? std::to_string(key->node->value_or(0L))
                                                         : key->text());
                requests.push_back(next);
              });
  number_keys(keys, into);
  std::ranges::stable_sort(requests, {}, &sim::request::at);
}

void read_injections(const entry& list, scenario& into) {
  const words keys{"at", "time", "node", "target", "message", "nth", "do", "for"};
  read_tables(list, "inject", keys, most_injections,
              [&](const keyed_table& given) { into.experiment.script.faults.push_back(fault_in(given, into)); });
}

}  // namespace outboxlab::scenarios
