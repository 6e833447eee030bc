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

class drawn_model final : public design_model {
 public:
  drawn_model(blueprint drawn, const common_design& design, std::span<const rule> rules, fault_kinds known)
      : drawn_(std::move(drawn)),
        rules_(rules),
        claims_(claims_of(rules)),
        workload_(workload_of(design, drawn_)),
        bounds_(bounds_of(design.faults, known)),
        progress_timeout_(2 * std::accumulate(drawn_.timers.begin(), drawn_.timers.end(), design.allowance())) {
    drawn_.add_limit(design.costs.timeout, design.faults, "no request takes as long as the timeout, {}");
  }

  std::span<const std::string> nodes() const override { return drawn_.nodes.names(); }
  std::vector<sim::node_id> entry_nodes() const override { return drawn_.entry_nodes; }
  std::vector<const sim::point*> steps() const override { return drawn_.steps; }
  std::vector<sim::duration> timers() const override { return drawn_.timers; }
  std::vector<std::string_view> default_claims() const override { return drawn_.default_claims; }
  std::vector<std::string> conditions() const override { return drawn_.conditions; }
  std::unique_ptr<sim::deployment> build(sim::scheduler& scheduler) const override { return drawn_.build(scheduler); }

  std::span<const sim::claim> claims() const override { return claims_; }
  sim::fault_bounds bounds() const override { return bounds_; }
  sim::duration progress_timeout() const override { return progress_timeout_; }

  std::vector<sim::request> plain_requests() const override { return workload_.plain(); }
  std::vector<sim::request> draw_requests(sim::random& rng) const override { return workload_.draw(rng); }
  std::vector<std::vector<sim::request>> small_workloads(std::size_t most) const override {
    return workload_.small(most);
  }

  std::vector<sim::judgement> judge(const sim::history& events) const override {
    const ledger books(events);
    std::vector<sim::judgement> verdicts;
    verdicts.reserve(rules_.size());
    for (const rule& each : rules_) {
      verdicts.push_back(each.judge(books));
    }
    return verdicts;
  }

  std::vector<std::string> blind_spots(const sim::probe_set& probes) const override {
    if (probes.contains(facts::took_effect.name)) {
      return {};
    }
    return {"no transaction ever took effect, so the claims hold for want of anything to break them"};
  }

 private:
  blueprint drawn_;
  std::span<const rule> rules_;
  std::vector<sim::claim> claims_;
  workload workload_;
  sim::fault_bounds bounds_;
  sim::duration progress_timeout_;
};

}  // namespace

void describe_common(settings_table& table, common_design& design, fault_kinds known) {
  describe(table, design.workload);
  describe(table, design.costs);
  describe(table, design.faults, known);
}

void blueprint::add_limit(sim::duration length, const fault_config& faults, std::string_view condition) {
  timers.push_back(length);
  if (length >= faults.longest) {
    conditions.push_back(fmt::format(fmt::runtime(condition), sim::exact_text(length)));
  }
}

void blueprint::add_allowance(const common_design& design) {
  add_limit(design.allowance(), design.faults,
            "the coordinator is never down for longer than {}: a shorter wait does not count as blocking");
}

std::shared_ptr<const design_model> model_of(blueprint drawn, const common_design& design, std::span<const rule> rules,
                                             fault_kinds known) {
  require_time_to_answer(design.costs, {});
  return std::make_shared<drawn_model>(std::move(drawn), design, rules, known);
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
