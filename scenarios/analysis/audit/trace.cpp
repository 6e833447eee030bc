#include "scenarios/analysis/audit/trace.hpp"

#include <nlohmann/json.hpp>

#include "scenarios/analysis/audit/vocabulary.hpp"
#include "sim/core/story.hpp"

namespace outboxlab::scenarios {

std::string foreign_trace_heading() { return nlohmann::ordered_json{{"event", foreign_trace}}.dump() + "\n"; }

std::string trace_of(const sim::history& events, const sim::plan& planned, const sim::labels& names) {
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
    if (each.kind->matters != sim::weight::silent) {
      line.update({{"node", names.label(each.node)}, {"text", describe(each, planned, names)}});
    }
    text += line.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
  }
  return text;
}

}  // namespace outboxlab::scenarios
