// If the loader says that a setting has no effect, then changing the setting must not change any run.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "scenarios/file/script.hpp"
#include "tests/support/designs.hpp"

namespace outboxlab::tests {
namespace {

/// Returns a design's overrides, with each setting that has no effect reset to its default.
std::string with_unused_at_default(const scenarios::scenario& subject) {
  std::vector<std::string> overrides = subject.from.overrides;
  for (std::string& each : overrides) {
    const model::setting& declared = *find_setting(subject.family->settings, each.substr(0, each.find('=')));
    if (!applies(declared, subject.family->settings, subject.values)) {
      each = declared.path + "=" + model::text_of(declared.initial);
      std::erase(each, ' ');
    }
  }
  return fmt::format("{}", fmt::join(overrides, " "));
}

/// Formats the events before `until`. It prints node names, not ids, as an unused setting may add an idle node.
std::vector<std::string> lines_of(const sim::history& events, const scenarios::scenario& subject, sim::instant until) {
  std::vector<std::string> lines;
  for (const sim::event& each : events) {
    if (each.time < until) {
      lines.push_back(fmt::format("{} {} {} m{}", sim::exact_text(each.time), subject.names.nodes[number(each.node)],
                                  each.kind->name, number(each.message)));
    }
  }
  return lines;
}

void expect_same_run_without_unused_settings(const std::string& script, const scenarios::scenario& design) {
  const scenarios::scenario whole = from_text(script, fmt::format("{}", fmt::join(design.from.overrides, " ")));
  const scenarios::scenario trimmed = from_text(script, with_unused_at_default(design));
  const sim::outcome with = run(*whole.model, whole.one_plan());
  const sim::outcome without = run(*trimmed.model, trimmed.one_plan());
  RC_ASSERT(std::ranges::equal(with.claims, without.claims, {}, &sim::judgement::outcome, &sim::judgement::outcome));
  // Compare only until the shorter run ends. Even an unused timer affects the time at which a stuck run is stopped.
  const sim::instant until = std::min(with.events.back().time, without.events.back().time);
  RC_ASSERT(lines_of(with.events, whole, until) == lines_of(without.events, trimmed, until));
}

TEST(UnusedSettings, ChangeNoRunOfAnyDesign) {
  const auto result = for_all(trials_of_any_design("textbook"), effort(200, 3000), [](const trial& tried) {
    const auto trimmed =
        std::make_shared<const scenarios::scenario>(lesson("textbook", with_unused_at_default(*tried.subject)));
    expect_same_run_without_unused_settings(script_text((*trials_of(trimmed)).planned, *trimmed), *tried.subject);
  });
  EXPECT_TRUE(result.held) << result.message;
}

void expect_unused(const std::string& setting, const std::string& design, const std::string& script) {
  const scenarios::scenario whole = from_text(script, design + " " + setting);
  EXPECT_THAT(whole.warnings, testing::Contains(testing::HasSubstr("has no effect"))) << setting;
  EXPECT_EQ(hash_of(replay(whole).ran.events), hash_of(replay(from_text(script, design)).ran.events)) << setting;
}

TEST(UnusedSettings, TransactionsDoNotHideTheRetryOfADualWrite) {
  expect_unused("broker.transactions=true", "service.write=commit-then-publish",
                "[[request]]\n[[inject]]\nat = 'service.publish.reply'\ndo = 'drop'");
}

TEST(UnusedSettings, AConsumerOfAQueueHoldsNoLease) {
  expect_unused("consumer.lease_trust=1s", "broker.kind=queue", "[[request]]\nat = '2s'");
}

TEST(UnusedSettings, AListenerOnALogFollowsNoSettingForQueues) {
  expect_unused("broker.redeliver_after=1h", "consumer.max_attempts=1 consumer.dead_letters=alert",
                "[[request]]\nkind = 'poison'\n"
                "[[inject]]\nat = 'consumer.receive.reply'\nnode = 'listener'\ndo = 'drop'");
}

}  // namespace
}  // namespace outboxlab::tests
