#include "model/families/commit/family.hpp"

#include "model/families/commit/messages.hpp"

namespace outboxlab::model::commit {
namespace {

void describe_participants(settings_table& table, design& whole) {
  describe_common(table, whole);
  table.count("commit.participants", whole.participants, 2, most_participants, "nodes that each transaction changes");
}

}  // namespace

void describe(settings_table& table, two_phase_design& whole) {
  describe_participants(table, whole);
  table
      .choice("commit.in_doubt", whole.in_doubt, {"ask", "abort", "wait"},
              "what a prepared participant does when no decision comes in time")
      .assumed()
      .mend("ask", "a prepared participant keeps its locks, and asks the coordinator until it gets an answer");
}

void describe(settings_table& table, three_phase_design& whole) {
  describe_participants(table, whole);
  table.flag("commit.acknowledge", whole.acknowledge, "participants acknowledge the final COMMIT");
}

void describe(settings_table& table, xa_design& whole) {
  describe_participants(table, whole);
  table
      .choice("xa.prepare", whole.prepare, {"after-work", "with-work"},
              "branches prepare once all have done their work, or each at the end of its own")
      .mend("after-work", "let the transaction manager send XA PREPARE, once every branch has ended");
  table
      .choice("xa.recovery", whole.recovery, {"scan", "log"},
              "how branches left behind are found: by XA RECOVER, or only from the coordinator's log")
      .assumed()
      .mend("scan", "run XA RECOVER on a timer, and roll back the branches that have no logged commit");
  table.length("xa.scan_every", whole.scan_every, 1ms, "the wait between two scans").when("xa.recovery", {"scan"});
  table
      .flag("xa.remember_rollback", whole.remember_rollback,
            "a rollback that comes before its branch is kept, and the branch is refused")
      .mend(true, "store the verdict under the branch's id, and look for one before XA PREPARE");
  table
      .choice("xa.heuristic", whole.heuristic, {"none", "rollback", "commit"},
              "what a database or its operator does with a branch that stays prepared")
      .assumed()
      .mend("none", "leave prepared branches to the transaction manager, however long their locks are held");
  table.length("xa.heuristic_after", whole.heuristic_after, 1ms, "how long a branch stays prepared before that")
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

void add_own(blueprint& /*drawn*/, const two_phase_design& /*whole*/) {}

void add_own(blueprint& drawn, const three_phase_design& /*whole*/) {
  drawn.steps = three_phase_steps();
  // It takes more late messages than a search tries together, so a pass under delays would give false comfort.
  drawn.conditions.emplace_back("silence always means a crash: a run of late or lost messages can split the outcome");
  drawn.promised.push_back(transaction::non_blocking.what.name);
}

void add_own(blueprint& drawn, const xa_design& whole) {
  if (whole.recovery == recovery_kind::scan) {
    drawn.timers.push_back(whole.scan_every);
  }
  if (whole.heuristic != heuristic_kind::none) {
    drawn.add_limit(whole.heuristic_after, whole.faults, "no branch stays prepared for {}");
  }
}

template <class Design>
std::shared_ptr<const design_model> build(const values& given) {
  const auto whole = design_from<Design>(given);
  blueprint drawn{.steps = two_phase_steps(),
                  .promised = {transaction::atomic.what.name, transaction::terminates.what.name},
                  .build = [whole](sim::scheduler& scheduler) { return deploy(scheduler, whole); }};
  drawn.entrances = {drawn.nodes.add("coordinator")};
  drawn.nodes.add("participant", whole.participants);
  drawn.add_allowance(whole);
  add_own(drawn, whole);
  return model_of(std::move(drawn), whole, rules);
}

template <class Design>
family family_named(std::string_view name, std::vector<const sim::point*> points) {
  return family_of(name, rules, std::move(points), settings_of<Design>(), build<Design>);
}

}  // namespace

const family& two_phase_family() {
  static const family instance = family_named<two_phase_design>(
      "2pc", points_of(two_phase_steps(),
                       {&operations::prepare, &operations::commit, &operations::abort, &operations::inquiry}));
  return instance;
}

const family& three_phase_family() {
  static const family instance = family_named<three_phase_design>(
      "3pc", points_of(three_phase_steps(), {&operations::prepare, &operations::precommit, &operations::commit,
                                             &operations::abort, &operations::inquiry, &operations::state}));
  return instance;
}

const family& xa_family() {
  static const family instance = family_named<xa_design>(
      "xa", points_of(two_phase_steps(), {&operations::xa_work, &operations::xa_prepare, &operations::xa_commit,
                                          &operations::xa_rollback, &operations::xa_recover, &operations::xa_forget}));
  return instance;
}

}  // namespace outboxlab::model::commit
