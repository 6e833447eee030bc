#include "model/families/notify/family.hpp"

#include <numeric>

#include "model/families/notify/design.hpp"

namespace outboxlab::model::notify {

void describe(settings_table& table, design& config) {
  describe_common(table, config);
  table.lengths("notify.schedule", config.schedule, "the wait before each further attempt; then the sender gives up");
  table.flag("notify.dedupe", config.dedupe, "the receiver skips a notice that it has applied")
      .assumed()
      .remedied_by(true, "insert the notice's id into a unique table, in the same transaction as the effect");
  table.flag("notify.reconcile", config.reconcile, "the receiver also asks the sender what it has committed")
      .remedied_by(true, "list the sender's recent events on a timer, and apply those that no notice has brought");
  table.length("notify.reconcile_every", config.reconcile_every, 1ms, "the wait between two queries")
      .when("notify.reconcile", {true});
  table.length("notify.retention", config.retention, 1ms, "how long the sender lists what it has committed")
      .when("notify.reconcile", {true});
}

namespace {

constexpr std::array rules{transaction::atomic, transaction::terminates, transaction::at_least_once,
                           transaction::no_phantom, transaction::effect_once};

design_model build(const design_source& given) {
  const auto config = design_from<design>(given.settings);
  transaction::blueprint drawn{.steps = {&points::after_commit},
                               .timers = config.schedule,
                               .default_claims = {"at-least-once", "no-phantom", "effect-once"},
                               .build = [config](sim::scheduler& scheduler) { return deploy(scheduler, config); }};
  drawn.entry_nodes = {drawn.nodes.add("sender")};
  drawn.nodes.add("receiver");
  // If the receiver does not answer, each attempt except the last also waits for its timeout.
  const sim::duration timeouts = config.costs.timeout * static_cast<int>(config.schedule.size());
  const sim::duration attempts = std::accumulate(config.schedule.begin(), config.schedule.end(), timeouts);
  if (config.reconcile) {
    drawn.steps.push_back(&points::after_query);
    drawn.timers.insert(drawn.timers.end(), {attempts, config.reconcile_every});
    drawn.add_limit(config.retention, config.faults, "no outage outlasts the sender's retention, {}");
  } else {
    drawn.add_limit(attempts, config.faults, "no outage outlasts the sender's attempts, {}");
  }
  return model_of(std::move(drawn), config, rules);
}

}  // namespace

const family& notify_family() {
  static const family instance = family_of("notify", rules, settings_of<design>(), build);
  return instance;
}

}  // namespace outboxlab::model::notify
