#include "model/families/transaction/blueprint.hpp"

#include <fmt/format.h>

#include <numeric>

#include "model/families/transaction/events.hpp"
#include "model/workload/workload.hpp"

namespace outboxlab::model::transaction {
namespace {

std::vector<sim::claim> claims_of(std::span<const rule> rules) {
  std::vector<sim::claim> listed;
  std::ranges::transform(rules, std::back_inserter(listed), &rule::what);
  return listed;
}

workload workload_of(const common_design& design, const blueprint& drawn) {
  const cost_config& costs = design.costs;
  const sim::duration one_transaction = 50 * (costs.network + costs.statement + costs.commit);
  return {.config = design.workload,
          .entry_nodes = drawn.entry_nodes,
          .special_kinds = {{1, 0, design.workload.rollback_rate}},
          .lulls = {one_transaction, one_transaction + costs.timeout}};
}

std::vector<sim::judgement> judge_by(std::span<const rule> rules, const sim::history& events) {
  const ledger books(events);
  std::vector<sim::judgement> verdicts;
  verdicts.reserve(rules.size());
  for (const rule& each : rules) {
    verdicts.push_back(each.judge(books));
  }
  return verdicts;
}

std::vector<std::string> nothing_took_effect(const sim::probe_set& probes) {
  if (probes.contains(facts::took_effect.id)) {
    return {};
  }
  return {"no transaction ever took effect, so the claims hold for want of anything to break them"};
}

}  // namespace

void describe_common(settings_table& table, common_design& design, fault_kinds known) {
  describe(table, design.workload);
  describe(table, design.costs);
  describe(table, design.faults, known);
}

void blueprint::add_limit(sim::duration length, const fault_config& faults, std::string_view condition) {
  timers.push_back(length);
  if (length >= faults.longest) {
    unreached_timers.push_back(fmt::format(fmt::runtime(condition), sim::exact_text(length)));
  }
}

void blueprint::add_allowance(const common_design& design) {
  add_limit(design.allowance(), design.faults,
            "the coordinator is never down for longer than {}: a shorter wait does not count as blocking");
}

design_model model_of(blueprint drawn, const common_design& design, std::span<const rule> rules, fault_kinds known) {
  require_time_to_answer(design.costs, {});
  design_model made;
  made.progress_timeout = 2 * std::accumulate(drawn.timers.begin(), drawn.timers.end(), design.allowance());
  drawn.add_limit(design.costs.timeout, design.faults, "no request takes as long as the timeout, {}");
  made.use_workload(workload_of(design, drawn));
  made.nodes = drawn.nodes.names();
  made.claims = claims_of(rules);
  made.judge = std::bind_front(judge_by, rules);
  made.steps = std::move(drawn.steps);
  made.timers = std::move(drawn.timers);
  made.deploy = std::move(drawn.build);
  made.bounds = bounds_of(design.faults, known);
  made.default_claims = std::move(drawn.default_claims);
  made.conditions = std::move(drawn.conditions);
  made.unreached_timers = std::move(drawn.unreached_timers);
  if (drawn.may_refuse_all) {
    made.blind_spots = nothing_took_effect;
  } else {
    made.sign_of_work = &facts::took_effect;
  }
  return made;
}

family family_of(std::string_view name, std::span<const rule> rules, std::vector<setting> settings,
                 decltype(family::build) build, fault_kinds known) {
  return {.name = name,
          .claims = claims_of(rules),

          .faults = {known.begin(), known.end()},
          .request_kinds = {"commit", "rollback"},
          .settings = std::move(settings),
          .build = std::move(build)};
}

}  // namespace outboxlab::model::transaction
