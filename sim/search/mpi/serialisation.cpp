#include "sim/search/mpi/serialisation.hpp"

#include "scenarios/report/json.hpp"

namespace outboxlab::cli {
namespace {

std::string packed(const json& document) {
  std::string bytes;
  json::to_msgpack(document, bytes);
  return bytes;
}

/// Points and kinds of fault travel as their positions in the family's lists.
template <class Item>
std::size_t position_in(const std::vector<const Item*>& list, const Item* item) {
  return static_cast<std::size_t>(std::ranges::find(list, item) - list.begin());
}

template <class Item>
const Item* item_in(const std::vector<const Item*>& list, std::size_t position) {
  return position < list.size() ? list[position] : nullptr;
}

json node_or_null(std::optional<sim::node_id> node) { return node ? json(*node) : json(); }
std::optional<sim::node_id> node_from(const json& node) {
  return node.is_null() ? std::nullopt : std::optional(node.get<sim::node_id>());
}

json plan_json(const sim::plan& planned, const model::family& family) {
  json requests = json::array();
  json faults = json::array();
  for (const sim::request& each : planned.requests) {
    requests.push_back({each.id, each.at.count(), each.node, each.key, each.kind, each.messages});
  }
  for (const sim::fault& each : planned.faults) {
    faults.push_back({position_in(family.faults, each.kind), position_in(sim::points_of(family.name), each.at),
                      each.time.count(), node_or_null(each.node), each.message, each.nth, node_or_null(each.target),
                      each.length.count(), each.scripted});
  }
  return json::array({requests, faults});
}

sim::plan plan_from(const json& both, const model::family& family) {
  const auto length = [](const json& ticks) { return sim::duration{ticks.get<sim::duration::rep>()}; };
  sim::plan planned;
  for (const json& each : both[0]) {
    planned.requests.push_back({each[0], length(each[1]), each[2], each[3], each[4], each[5]});
  }
  for (const json& each : both[1]) {
    planned.faults.push_back({item_in(family.faults, each[0]), item_in(sim::points_of(family.name), each[1]),
                              length(each[2]), node_from(each[3]), each[4], each[5], node_from(each[6]),
                              length(each[7]), each[8]});
  }
  return planned;
}

}  // namespace

std::string encode(const std::vector<scenarios::source>& sources) {
  json list = json::array();
  for (const scenarios::source& each : sources) {
    list.push_back({each.name, each.text, each.overrides, each.from_catalog});
  }
  return packed(list);
}

std::vector<scenarios::source> decode_sources(const std::string& bytes) {
  std::vector<scenarios::source> sources;
  for (const json& each : json::from_msgpack(bytes)) {
    sources.push_back({each[0], each[1], each[2], each[3]});
  }
  return sources;
}

std::string encode(const sim::search_result& searched, const scenarios::scenario& subject) {
  const sim::tally& found = searched.found;
  json document{{"complete", searched.complete}, {"runs", found.runs},          {"tasks", found.tasks_run},
                {"probes", found.probes_seen},   {"fired", found.script_fired}, {"steps", json::array()}};
  for (const sim::name_id step : found.steps_reached) {
    document["steps"].push_back(step);
  }
  for (const sim::tally::claim_tally& claim : found.claims) {
    json witnesses = json::array();
    for (const auto& [cause, witness] : claim.witnesses) {
      witnesses.push_back({cause, plan_json(witness.planned, *subject.family), witness.number});
    }
    document["claims"].push_back({claim.violated, claim.inconclusive, witnesses});
  }
  return packed(document);
}

sim::search_result decode_search(const std::string& bytes, const scenarios::scenario& subject) {
  const json document = json::from_msgpack(bytes);
  sim::tally found(subject.experiment);
  found.runs = document["runs"];
  found.tasks_run = document["tasks"];
  document["probes"].get_to(found.probes_seen);
  document["fired"].get_to(found.script_fired);
  for (const json& step : document["steps"]) {
    found.steps_reached.insert(step.get<sim::name_id>());
  }
  for (std::size_t index = 0; index < found.claims.size(); ++index) {
    const json& claim = document["claims"][index];
    found.claims[index].violated = claim[0];
    found.claims[index].inconclusive = claim[1];
    for (const json& each : claim[2]) {
      found.claims[index].witnesses[each[0]] = {plan_from(each[1], *subject.family), each[2].get<sim::run_number>()};
    }
  }
  return {std::move(found), document["complete"]};
}

}  // namespace outboxlab::cli
