#include "reports/json.hpp"

#include <iostream>

#include "sim/core/story.hpp"

namespace outboxlab::reports {
namespace {

struct converter {
  json operator()(sim::duration length) const { return sim::exact_text(length); }
  json operator()(const std::vector<sim::duration>& lengths) const {
    json list = json::array();
    std::ranges::transform(lengths, std::back_inserter(list), *this);
    return list;
  }
  json operator()(const auto& plain) const { return plain; }
};

json counterexample_json(const claim_report& about, std::size_t claim, std::size_t which, const sim::labels& names) {
  const sim::counterexample& found = about.counterexamples[which];
  json object{{"requests", found.planned.requests.size()},
              {"faults", found.planned.fault_count()},
              {"races", found.planned.races()},
              {"cause", found.cause}};
  if (const sim::diagnosis* why = diagnosis_in(found, claim)) {
    json& fields = object["diagnosis"] = {{"text", why->text}, {"program", why->program}};
    if (!why->rule.empty()) {
      fields.update({{"rule", why->rule}, {"fix", why->fix}});
    }
    if (!why->file.empty()) {
      fields.update({{"file", why->file}, {"line", why->line}});
    }
  }
  if (found.repeats) {
    object["repeats"] = {found.repeats->reproduced, found.repeats->tried};
  }
  if (which < about.replay_files.size()) {
    object["replay"] = about.replay_files[which];
  }
  if (!found.ran.evidence.empty()) {
    object["evidence"] = found.ran.evidence[claim];
  }
  object["story"] = story_of(found.ran.claims[claim].proof, found.ran.events, found.planned, names);
  return object;
}

json claim_json(const claim_report& each, std::size_t index, const sim::labels& names) {
  json claim;
  claim["verdict"] = name_of(each.verdict);
  if (each.expected) {
    claim["expected"] = name_of(*each.expected);
  } else if (each.is_ignored()) {
    claim["expected"] = name_of(each.stated);
  }
  if (each.is_moot()) {
    claim["applicable"] = false;
  }
  for (const breaking_condition& beyond : each.breaks_if) {
    claim["breaks_if"].push_back({{"cause", beyond.cause}, {"text", beyond.text}, {"replay", beyond.replay_file}});
  }
  if (each.simulated) {
    claim["simulated"] = name_of(*each.simulated);
  }
  if (!each.proof.empty()) {
    claim["story"] = each.proof;
    claim["messages"] = each.messages.size();
  }
  if (!each.counterexamples.empty()) {
    claim["violated_runs"] = each.violated_runs;
    claim.update(counterexample_json(each, index, 0, names));
  }
  for (std::size_t which = 1; which < each.counterexamples.size(); ++which) {
    claim["other_causes"].push_back(counterexample_json(each, index, which, names));
  }
  if (!each.new_causes.empty()) {
    claim["new_causes"] = each.new_causes;
  }
  for (const scenarios::acceptance& known : each.accepted) {
    claim["accepted"].push_back({{"cause", known.cause}, {"why", known.why}});
  }
  return claim;
}

json drill_json(const scenarios::drill_summary& drill) {
  const auto seconds = [](sim::duration length) {
    return static_cast<double>(length / std::chrono::milliseconds(100)) / 10;
  };
  json object{{"clock", drill.has_virtual_clock ? "virtual" : "real"}, {"clock_s", seconds(drill.clock_time)}};
  if (const auto& slowest = drill.slowest_recovery) {
    object["slowest_recovery"] = {
        {"s", seconds(slowest->length)}, {"program", slowest->program}, {"at", slowest->place}, {"do", slowest->fault}};
  }
  for (const scenarios::participant_report& each : drill.participants) {
    object["participants"].push_back({{"name", each.name}, {"used", each.is_used}, {"faults", each.faults}});
  }
  return object;
}

}  // namespace

json json_line() { return {{"format", 1}}; }

// The output is ASCII, so that a title or an id cannot send control characters to a terminal.
void print_line(const json& line) {
  std::cout << line.dump(-1, ' ', true, json::error_handler_t::replace) << std::endl;
}

json json_of(const model::value& given) { return std::visit(converter{}, given); }

json json_of(const std::string& scenario, const report& found, const sim::labels& names) {
  json line = json_line();
  line.update({{"scenario", scenario}, {"runs", found.runs}, {"events", found.events}, {"warnings", found.warnings}});
  constexpr std::array results{"pass", "inconclusive", "fail"};
  line["result"] = results.at(sim::number(found.overall()));
  if (!found.history_hash.empty()) {
    line["history_hash"] = found.history_hash;
  }
  for (std::size_t index = 0; index < found.claims.size(); ++index) {
    line["claims"][std::string(found.claims[index].claim.name)] = claim_json(found.claims[index], index, names);
  }
  for (const point_report& each : found.points) {
    line["points"].push_back({{"program", each.program}, {"at", each.place}, {"faults", each.faults}});
  }
  if (found.drill) {
    line.update(drill_json(*found.drill));
  }
  std::vector<std::string> coverage = found.premises;
  coverage.insert(coverage.end(), found.coverage.begin(), found.coverage.end());
  line.update({{"coverage", coverage}, {"assumptions", found.assumptions}, {"conditions", found.conditions}});
  return line;
}

}  // namespace outboxlab::reports
