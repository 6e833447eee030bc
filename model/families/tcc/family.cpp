#include "model/families/tcc/family.hpp"

#include "model/families/tcc/claims.hpp"
#include "model/families/tcc/design.hpp"

namespace outboxlab::model::tcc {

void describe(settings_table& table, design& config) {
  describe_common(table, config);
  table.count("commit.participants", config.participants, 2, 8, "nodes that each transaction changes");
  table.count("tcc.stock", config.stock, 1, 1'000'000,
              "units of each key at each participant; a transaction takes one");
  table.flag("tcc.barrier", config.barrier, "each call first inserts a row that is unique to it")
      .assumed()
      .remedied_by(
          true,
          "insert (transaction, branch, call) into a unique table in the business transaction; Cancel inserts Try's "
          "row too");
  table.flag("tcc.outside_effect", config.outside_effect, "Try also acts outside its database, and Cancel undoes that")
      .assumed()
      .remedied_by(false, "keep Try within its local transaction, and act outside in Confirm");
}

namespace {

constexpr std::array rules{transaction::rule{transaction::atomic.what, judge_atomic_with_cancel},
                           transaction::terminates,
                           transaction::non_blocking,
                           transaction::at_least_once,
                           transaction::rule{transaction::no_phantom.what, judge_no_phantom_with_cancel},
                           transaction::effect_once};

std::vector<const sim::point*> steps() { return {&points::after_try, &points::after_decision}; }

design_model build(const design_source& given) {
  const auto config = design_from<design>(given.settings);
  transaction::blueprint drawn{.steps = steps(),
                               .default_claims = {"atomic", "terminates", "effect-once"},
                               .build = [config](sim::scheduler& scheduler) { return deploy(scheduler, config); }};
  drawn.entry_nodes = {drawn.nodes.add("coordinator")};
  drawn.nodes.add("participant", config.participants);
  drawn.add_allowance(config);
  if (config.barrier) {
    drawn.conditions.emplace_back("barrier rows are kept for longer than any call can be late");
  }
  return model_of(std::move(drawn), config, rules);
}

}  // namespace

const family& tcc_family() {
  static const family instance = family_of("tcc", rules, settings_of<design>(), build);
  return instance;
}

}  // namespace outboxlab::model::tcc
