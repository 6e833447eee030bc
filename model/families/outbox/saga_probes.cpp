#include "model/families/outbox/saga_probes.hpp"

#include <fmt/format.h>

namespace outboxlab::model::outbox {
namespace {

std::vector<sim::event_kind> probes_named(std::string_view name, std::size_t count) {
  std::vector<sim::event_kind> probes;
  while (probes.size() < count) {
    probes.push_back(sim::built_in({name, "", sim::weight::silent}, std::to_string(probes.size())));
  }
  return probes;
}

}  // namespace

const sim::event_kind& rule_probe(std::size_t service, std::size_t rule) {
  static const std::vector<sim::event_kind> probes =
      probes_named("rule-fired", sagas::most_services * sagas::most_rules);
  return probes[service * sagas::most_rules + rule];
}

const sim::event_kind& outcome_probe(std::size_t outcome) {
  static const std::vector<sim::event_kind> probes = probes_named("outcome-reached", sagas::most_outcomes);
  return probes[outcome];
}

std::vector<std::string> unreached_parts_of(const sagas::system& whole, const sim::probe_set& reached) {
  std::vector<std::string> warnings;
  for (std::size_t service = 0; service < whole.services.size(); ++service) {
    for (std::size_t index = 0; const sagas::rule& each : whole.services[service].rules) {
      if (!reached.contains(rule_probe(service, index++).id)) {
        warnings.push_back(fmt::format("{}: no run fired this rule of {}", each.place, whole.services[service].name));
      }
    }
  }
  for (std::size_t index = 0; const sagas::outcome& each : whole.outcomes) {
    if (!reached.contains(outcome_probe(index++).id)) {
      warnings.push_back(fmt::format("{}: no run reached this outcome", each.place));
    }
  }
  return warnings;
}

}  // namespace outboxlab::model::outbox
