#include "audit/trace.hpp"

#include <nlohmann/json.hpp>

#include "audit/vocabulary.hpp"
#include "model/sagas/ids.hpp"
#include "sim/core/story.hpp"

namespace outboxlab::audit {

namespace {

/// Adds the fields that `audit` cannot derive from a system's ids: topics, senders, and the service of a state.
void add_system_fields(const sim::event& what, const model::sagas::system& whole, nlohmann::ordered_json& line) {
  if (line.contains("group")) {
    const model::sagas::subscription& read = whole.subscriptions[what.group];
    line["group"] = whole.services[read.reader].name + "/" + whole.topics[read.topic];
    line["topic"] = whole.topics[read.topic];
  }
  if (const auto emission = model::sagas::emission_of(what.message); emission && line.contains("key")) {
    const model::sagas::emission& sent = whole.emissions[*emission];
    line["key"] = whole.services[sent.sender].name + "/" + line["key"].get<std::string>();
    line["topic"] = whole.topics[whole.topic_of(sent)];
    // Rename the event if its topic has no reader. Otherwise an audit of this trace would be inconclusive.
    if (std::ranges::count(whole.subscriptions, whole.topic_of(sent), &model::sagas::subscription::topic) == 0) {
      line["event"] = "committed-for-nobody";
    }
  }
  for (std::size_t service = 0; what.is(facts::moved) && service < whole.services.size(); ++service) {
    if (const auto state = model::sagas::state_set{what.value}.of(service)) {
      line["saga_state"] = whole.services[service].name + "." + whole.services[service].states[sim::number(*state)];
    }
  }
}

}  // namespace

std::string foreign_trace_heading() { return nlohmann::ordered_json{{"event", foreign_trace}}.dump() + "\n"; }

std::string trace_of(const sim::history& events, const sim::plan& planned, const scenario& subject) {
  const sim::labels& names = subject.names;
  std::string text;
  for (const sim::event& each : events) {
    const sim::event_kind& fact = each.kind->fact();
    nlohmann::ordered_json line{{"time", std::chrono::duration<double>(each.time).count()}, {"event", fact.name}};
    if (each.message != sim::message_id::none) {
      line["message"] = names.label(each.message);
    }
    if (fact == facts::committed || fact == facts::applied) {
      line["key"] = names.label(each.key);
    }
    if ((fact == facts::committed || fact == facts::charged || fact == facts::refunded) && each.other != each.message) {
      line["business"] = names.label(each.other);
    }
    if (is_about_a_group(fact)) {
      line["group"] = names.group_label(each.group);
    }
    if (subject.system->has_rules()) {
      add_system_fields(each, *subject.system, line);
    }
    if (each.kind->matters != sim::weight::silent) {
      line.update({{"node", names.label(each.node)}, {"text", describe(each, planned, names)}});
    }
    text += line.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
  }
  return text;
}

}  // namespace outboxlab::audit
