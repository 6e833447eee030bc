#include "model/families/notify/family.hpp"

#include <numeric>

#include "model/families/notify/design.hpp"

namespace outboxlab::model::notify {

void describe(settings_table& table, design& whole) {
  describe_common(table, whole);
  table.lengths("notify.schedule", whole.schedule, "the wait before each further attempt; then the sender gives up");
  table.flag("notify.dedupe", whole.dedupe, "the receiver skips a notice that it has applied")
      .assumed()
      .mend(true, "INSERT the notice's id into a unique table, in the same transaction as the effect");
  table.flag("notify.reconcile", whole.reconcile, "the receiver also asks the sender what it has committed")
      .mend(true, "list the sender's recent events on a timer, and apply those that no notice has brought");
  table.length("notify.reconcile_every", whole.reconcile_every, 1ms, "the wait between two queries")
      .when("notify.reconcile", {true});
  table.length("notify.retention", whole.retention, 1ms, "how long the sender lists what it has committed")
      .when("notify.reconcile", {true});
}

namespace {

constexpr std::array rules{transaction::atomic, transaction::terminates, transaction::at_least_once,
                           transaction::no_phantom, transaction::effect_once};

std::shared_ptr<const design_model> build(const values& given) {
  const auto whole = design_from<design>(given);
  transaction::blueprint drawn{.steps = {&points::after_commit},
                               .timers = whole.schedule,
                               .promised = {"at-least-once", "no-phantom", "effect-once"},
                               .build = [whole](sim::scheduler& scheduler) { return deploy(scheduler, whole); }};
  drawn.entrances = {drawn.nodes.add("sender")};
  drawn.nodes.add("receiver");
  // Against a silent receiver, each attempt but the last has also waited for its timeout.
  const sim::duration timeouts = whole.costs.timeout * static_cast<int>(whole.schedule.size());
  const sim::duration attempts = std::accumulate(whole.schedule.begin(), whole.schedule.end(), timeouts);
  if (whole.reconcile) {
    drawn.steps.push_back(&points::after_query);
    drawn.timers.insert(drawn.timers.end(), {attempts, whole.reconcile_every});
    drawn.add_limit(whole.retention, whole.faults, "no outage outlasts the sender's retention, {}");
  } else {
    drawn.add_limit(attempts, whole.faults, "no outage outlasts the sender's attempts, {}");
  }
  return model_of(std::move(drawn), whole, rules);
}

}  // namespace

const family& notify_family() {
  static const family instance =
      family_of("notify", rules,
                points_of({&points::after_commit, &points::after_query}, {&operations::notice, &operations::query}),
                settings_of<design>(), build);
  return instance;
}

}  // namespace outboxlab::model::notify
