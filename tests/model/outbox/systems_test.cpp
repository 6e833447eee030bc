#include "model/sagas/ids.hpp"
#include "tests/support/lab.hpp"

namespace outboxlab::tests {
namespace {

const std::string hops = "at-least-once no-phantom effect-once key-order";

scenarios::scenario edited(const std::string& name, const std::string& old_text, const std::string& new_text) {
  std::string text = lesson(name).from.text;
  return from_text(text.replace(text.find(old_text), old_text.size(), new_text));
}

TEST(Saga, ARuleThatRemembersAnEarlyCancellationFixesTheOvertaking) {
  const std::string last_rule = R"(set = "refunded" },)";
  expect_verdicts(edited("saga-overtaken", last_rule,
                         last_rule + R"({ message = "OrderCancelled", when = "none", set = "declined" },)"),
                  hops + " consistent");
}

TEST(Saga, TheSearchTakesEachOfTheRulesThatMatch) {
  const scenarios::scenario subject = edited("saga-overtaken-fixed", R"(["declined", "refunded"])", R"("refunded")");
  expect_verdicts(subject, hops, "consistent");
}

TEST(Saga, EveryNameThatAReplayFileCanHoldIsReadBack) {
  const scenarios::scenario subject = lesson("shop");
  const model::sagas::system& whole = *subject.system;
  for (const auto request : {sim::message_id{1}, sim::message_id{2}, sim::message_id{31}}) {
    std::vector<sim::message_id> ids{request};
    for (std::size_t service = 0; service < whole.services.size(); ++service) {
      ids.push_back(model::sagas::action_id(request, service));
    }
    for (std::size_t emission = 0; emission < whole.emissions.size(); ++emission) {
      ids.push_back(model::sagas::emitted_id(request, emission, 0));
      ids.push_back(model::sagas::emitted_id(request, emission, model::sagas::most_repeats));
    }
    for (const sim::message_id each : ids) {
      const std::string name = model::sagas::name_of(each, whole);
      EXPECT_EQ(model::sagas::message_named(name, whole), each) << name;
    }
  }
}

TEST(Saga, ARequestThatRedeliveriesSendRoundInCirclesNeverEnds) {
  // The handler waits so long for "ready" that it is evicted each time, and its acknowledgement never counts.
  const scenarios::scenario subject = from_text(R"([services.a]
unmatched = "retry"
consumer.dedupe = "none"
consumer.max_poll = "20s"
start = { set = "waiting", emit = "Asked" }
on = [
  { after = "2m", when = "waiting", set = "ready" },
  { message = "Asked", when = "ready", set = "done" },
  { after = "2m", when = "done", set = "waiting" },
]
[[outcome]]
a = ["waiting", "ready", "done"]
[[request]]
)");
  const sim::outcome ran = replay(subject).ran;
  EXPECT_TRUE(ran.ended);
  const sim::judgement& consistent = ran.claims[claim_index(subject, "consistent")];
  ASSERT_EQ(consistent.outcome, sim::verdict::violated);
  EXPECT_EQ(consistent.proof.what.kind->name, "endless");
  EXPECT_LT(ran.events.at(consistent.proof.culprit.value()).time, std::chrono::minutes(5));
}

TEST(Saga, WarnsOfARuleAnOutcomeAndAMessageThatAreNeverUsed) {
  const scenarios::scenario subject = from_text(R"([services.a]
start = { set = "open", emit = ["Asked", "Noted"] }
[services.b]
on = [
  { message = "Asked", when = "none", set = "done" },
  { message = "Asked", when = "done", set = "twice" },
]
[[outcome]]
b = "done"
[[outcome]]
b = "twice"
)");
  EXPECT_THAT(check(subject, {.runs = 500}).warnings,
              testing::IsSupersetOf({"no rule takes the message Noted", "test.toml:6: no run fired this rule of b",
                                     "test.toml:10: no run reached this outcome"}));
}

class AFlawInOneService : public testing::TestWithParam<std::pair<std::string, std::string>> {};

TEST_P(AFlawInOneService, BreaksItsHop) {
  std::string overrides;
  for (const std::string& each : split(GetParam().first)) {
    overrides += (overrides.empty() ? "services." : " services.") + each;
  }
  expect_verdicts(lesson("chain-dual-write-fixed", overrides), "", GetParam().second);
}

INSTANTIATE_TEST_SUITE_P(, AFlawInOneService,
                         testing::ValuesIn(std::vector<std::pair<std::string, std::string>>{
                             {"billing.relay.mark=before-publish", "at-least-once consistent"},
                             {"billing.service.write=publish-then-commit", "no-phantom"},
                             {"billing.relay.count=2 billing.relay.coordination=lease", "key-order"},
                             {"billing.relay.source=cursor", "at-least-once"},
                             {"shipping.consumer.ack=on-receipt", "at-least-once consistent"},
                             {"orders.broker.routing=round-robin", "key-order"}}),
                         [](const auto& row) { return test_name(row.param.first); });

TEST(Saga, ARuleWithNoConditionNeedsAnInbox) {
  const std::string text = R"([services.a]
start = { emit = "Asked" }
[services.b]
on = [{ message = "Asked", set = "done" }]
)";
  expect_verdicts(from_text(text), hops);
  expect_verdicts(from_text(text, "services.b.consumer.dedupe=none"), "at-least-once", "effect-once");
}

TEST(Pods, TheRolesOfAPodFailTogether) {
  const std::string crash =
      "\n[[request]]\n[[inject]]\nat = 'relay.after-fetch'\ndo = 'crash'\nfor = '20s'\n[[request]]\nat = '1s'\n";
  const auto second_commit = [&](const std::string& overrides) {
    const sim::history events = replay(from_text(crash, "workload.writers=1 " + overrides)).ran.events;
    return std::ranges::find_if(events,
                                [](const sim::event& each) {
                                  return each.kind->fact().name == "committed" && number(each.message) == 2;
                                })
        ->time;
  };
  EXPECT_LT(second_commit("relay.runs_in=own-node"), sim::instant(std::chrono::seconds(2)));
  EXPECT_GT(second_commit("relay.runs_in=service"), sim::instant(std::chrono::seconds(20)));
}

TEST(Operations, DeletingSentRowsKeepsTheVerdictsOfMarkingThem) {
  expect_verdicts(lesson("textbook", "relay.settle=delete"), hops, "publish-once");
  expect_verdicts(lesson("textbook", "relay.settle=delete relay.mark=before-publish"), "effect-once", "at-least-once");
}

TEST(Operations, ADrainThatOutlastsItsGraceIsAKill) {
  expect_verdicts(lesson("deploy-no-drain-fixed", "deploy.grace=1ms"), "at-least-once", "effect-once");
}

TEST(Operations, ADeployOfASoundSystemBreaksNothingWithOrWithoutADrain) {
  for (const std::string drain : {"true", "false"}) {
    expect_verdicts(lesson("shop", "faults.kinds=deploy deploy.drain=" + drain),
                    "accounted-for no-phantom effect-once consistent");
  }
}

TEST(Operations, ADeadLetterThatCannotBeWrittenIsLostUnlessItIsRetried) {
  const std::string poison = "workload.poison=1 consumer.max_attempts=2 consumer.on_dead_letter_failure=";
  expect_verdicts(lesson("textbook", poison + "retry"), "accounted-for");
  expect_verdicts(lesson("textbook", poison + "drop"), "effect-once", "accounted-for");
}

TEST(Operations, ABlockedKeyWaitsForTheOperatorAndOtherKeysDoNot) {
  const std::string text = "[[request]]\nkind = 'poison'\n[[request]]\nat = '10ms'\n[[request]]\nkey = 'b'\n";
  const std::string design = "consumer.max_attempts=2 consumer.exhausted=block-key";
  const sim::history blocked = replay(from_text(text, design)).ran.events;
  EXPECT_EQ(count_of(blocked, "dead-lettered"), 2);
  EXPECT_EQ(count_of(blocked, "applied"), 1);

  const auto redriven = replay(from_text(text + "[[inject]]\ndo = 'redrive-dead-letters'\ntime = '1m'\n", design));
  EXPECT_EQ(count_of(redriven.ran.events, "applied"), 3);
  EXPECT_EQ(redriven.summary.overall(), scenarios::standing::as_expected);
}

}  // namespace
}  // namespace outboxlab::tests
