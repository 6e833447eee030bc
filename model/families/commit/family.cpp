#include "model/families/commit/family.hpp"

#include "model/families/commit/messages.hpp"

namespace outboxlab::model::commit {
namespace {

void describe_participants(settings_table& table, design& config) {
  describe_common(table, config);
  table.count("commit.participants", config.participants, 2, most_participants, "nodes that each transaction changes");
}

}  // namespace

void describe(settings_table& table, two_phase_design& config) {
  describe_participants(table, config);
  table
      .choice("commit.in_doubt", config.in_doubt, {"ask", "abort", "wait"},
              "what a prepared participant does when no decision comes in time")
      .assumed()
      .remedied_by("ask", "a prepared participant keeps its locks, and asks the coordinator until it gets an answer");
}

void describe(settings_table& table, three_phase_design& config) {
  describe_participants(table, config);
  table.flag("commit.acknowledge", config.acknowledge, "participants acknowledge the final COMMIT");
}

void describe(settings_table& table, xa_design& config) {
  describe_participants(table, config);
  table
      .choice("xa.prepare", config.prepare, {"after-work", "with-work"},
              "branches prepare once all have done their work, or each at the end of its own")
      .remedied_by("after-work", "let the transaction manager send XA PREPARE, once every branch has ended");
  table
      .choice("xa.recovery", config.recovery, {"scan", "log"},
              "how branches left behind are found: by XA RECOVER, or only from the coordinator's log")
      .assumed()
      .remedied_by("scan", "run XA RECOVER on a timer, and roll back the branches that have no logged commit");
  table.length("xa.scan_every", config.scan_every, 1ms, "the wait between two scans").when("xa.recovery", {"scan"});
  table
      .flag("xa.remember_rollback", config.remember_rollback,
            "a rollback that comes before its branch is kept, and the branch is refused")
      .remedied_by(true, "store the verdict under the branch's id, and look for one before XA PREPARE");
  table
      .choice("xa.heuristic", config.heuristic, {"none", "rollback", "commit"},
              "what a database or its operator does with a branch that stays prepared")
      .assumed()
      .remedied_by("none", "leave prepared branches to the transaction manager, however long their locks are held");
  table.length("xa.heuristic_after", config.heuristic_after, 1ms, "how long a branch stays prepared before that")
      .unless("xa.heuristic", {"none"});
}

namespace {

using transaction::blueprint;

constexpr std::array rules{transaction::atomic,        transaction::terminates, transaction::non_blocking,
                           transaction::at_least_once, transaction::no_phantom, transaction::effect_once};

std::vector<const sim::point*> two_phase_steps() {
  return {&points::after_votes, &points::after_decision, &points::between_prepares, &points::between_decisions};
}

std::vector<const sim::point*> three_phase_steps() {
  std::vector<const sim::point*> steps = two_phase_steps();
  steps.push_back(&points::between_precommits);
  return steps;
}

void add_own(blueprint& /*drawn*/, const two_phase_design& /*config*/) {}

void add_own(blueprint& drawn, const three_phase_design& /*config*/) {
  drawn.steps = three_phase_steps();
  drawn.default_claims.push_back(transaction::non_blocking.what.name);
}

void add_own(blueprint& drawn, const xa_design& config) {
  if (config.recovery == recovery_kind::scan) {
    drawn.timers.push_back(config.scan_every);
  }
  if (config.heuristic != heuristic_kind::none) {
    drawn.add_limit(config.heuristic_after, config.faults, "no branch stays prepared for {}");
  }
}

template <class Design>
design_model build(const design_source& given) {
  const auto config = design_from<Design>(given.settings);
  blueprint drawn{.steps = two_phase_steps(),
                  .default_claims = {transaction::atomic.what.name, transaction::terminates.what.name},
                  .build = [config](sim::scheduler& scheduler) { return deploy(scheduler, config); }};
  drawn.entry_nodes = {drawn.nodes.add("coordinator")};
  drawn.nodes.add("participant", config.participants);
  drawn.add_allowance(config);
  add_own(drawn, config);
  return model_of(std::move(drawn), config, rules);
}

template <class Design>
family family_named(std::string_view name) {
  return family_of(name, rules, settings_of<Design>(), build<Design>);
}

}  // namespace

const family& two_phase_family() {
  static const family instance = family_named<two_phase_design>("2pc");
  return instance;
}

const family& three_phase_family() {
  static const family instance = family_named<three_phase_design>("3pc");
  return instance;
}

const family& xa_family() {
  static const family instance = family_named<xa_design>("xa");
  return instance;
}

}  // namespace outboxlab::model::commit
